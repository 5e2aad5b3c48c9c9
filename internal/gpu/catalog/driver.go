package catalog

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/ptxlint/ptxlint/ptx/arch"
)

// A Driver is a release of NVIDIA's driver. The zero Driver stands for none in particular.
type Driver struct {
	Version string       // 535 or 535.104.05; empty if only the CUDA version is known
	CUDA    arch.Version // the version that cuDriverGetVersion and nvidia-smi report
	Future  bool         // newer than the tables, so it reads ISA versions that they lack
}

// A branch is the number of a line of drivers, with the CUDA version that it supports.
type branch struct{ number, major, minor int }

func (b branch) cuda() arch.Version { return arch.Version{Major: b.major, Minor: b.minor} }
func (b branch) driver() Driver     { return Driver{Version: strconv.Itoa(b.number), CUDA: b.cuda()} }

func newestBranch() branch { return branches[len(branches)-1] }

// branches has the first driver branch for each CUDA version, after the toolkit's release notes.
// Windows drivers take higher numbers within a branch: 537.13 belongs to 535.
var branches = [...]branch{
	{319, 5, 5}, {331, 6, 0}, {340, 6, 5}, {346, 7, 0}, {352, 7, 5}, {367, 8, 0},
	{384, 9, 0}, {387, 9, 1}, {396, 9, 2}, {410, 10, 0}, {418, 10, 1}, {440, 10, 2},
	{450, 11, 0}, {455, 11, 1}, {460, 11, 2}, {465, 11, 3}, {470, 11, 4}, {495, 11, 5}, {510, 11, 6}, {515, 11, 7}, {520, 11, 8},
	{525, 12, 0}, {530, 12, 1}, {535, 12, 2}, {545, 12, 3}, {550, 12, 4}, {555, 12, 5}, {560, 12, 6}, {565, 12, 7},
	{570, 12, 8}, {575, 12, 9}, {580, 13, 0}, {590, 13, 1}, {595, 13, 2}, {610, 13, 3}, {615, 13, 4}, {620, 13, 5},
}

// branchWidth is how many numbers a branch spans at least, as each has since CUDA 11.
const branchWidth = 5

// Drivers returns the first driver for each CUDA version, oldest first.
func Drivers() []Driver {
	drivers := make([]Driver, len(branches))
	for i, b := range branches {
		drivers[i] = b.driver()
	}
	return drivers
}

// ForCUDA returns the first driver of a CUDA version.
func ForCUDA(cuda arch.Version) Driver {
	for _, b := range branches {
		if b.cuda() == cuda {
			return b.driver()
		}
	}
	return Driver{CUDA: cuda, Future: newestBranch().cuda().Less(cuda)}
}

// Reported returns the driver of a machine that reports a release and a CUDA version. The CUDA version decides: with a
// forward-compatibility package it is newer than the release suggests.
func Reported(release string, cuda arch.Version) Driver {
	if d, err := parseVersion(release); err == nil && d.CUDA == cuda {
		return d
	}
	return ForCUDA(cuda)
}

// ForISA returns the first driver that compiles an ISA version. It reports false for a version that the tables lack.
func ForISA(isa arch.Version) (Driver, bool) {
	cuda, ok := arch.CUDAForISA(isa)
	return ForCUDA(cuda), ok
}

// ForToolkit returns the first driver that loads machine code from a toolkit. Since CUDA 11 that is
// any driver of the same major version, which NVIDIA calls minor version compatibility.
func ForToolkit(toolkit arch.Version) Driver {
	if toolkit.Major >= 11 {
		toolkit.Minor = 0
	}
	return ForCUDA(toolkit)
}

// ParseDriver reads a driver version such as 535, R535 or 535.104.05, or its CUDA version, such as 12.2.
// It also reads a release of JetPack, a line of nvidia-smi, and the spellings that plainVersion knows.
func ParseDriver(text string) (Driver, error) {
	if !strings.ContainsFunc(text, unicode.IsLetter) {
		return parseVersion(text)
	}
	if release, found := jetPackIn(text); found {
		return forJetPack(release)
	}
	return parsePasted(text)
}

func parseVersion(text string) (Driver, error) {
	version := strings.ToLower(strings.TrimSpace(text))
	for _, prefix := range []string{"cuda", "r", "v"} {
		version = strings.TrimSpace(strings.TrimPrefix(version, prefix))
	}
	version = plainVersion(version)
	var parts [3]int
	for i, field := range strings.SplitN(version, ".", len(parts)) {
		n, err := strconv.ParseUint(field, 10, 10)
		if err != nil {
			return Driver{}, fmt.Errorf("%q is not a driver version such as 535 or 535.104.05, or a CUDA version such as 12.2", text)
		}
		parts[i] = int(n)
	}
	if parts[0] >= 100 {
		return forBranch(version, parts[0], parts[1])
	}
	d := ForCUDA(arch.Version{Major: parts[0], Minor: parts[1]})
	if d.Version == "" && (!d.Future || parts[0] > newestBranch().major+2) {
		return Driver{}, fmt.Errorf("there is no driver for CUDA %s; nvidia-smi prints both versions in its first line", d.CUDA)
	}
	return d, nil
}

// plainVersion rewrites two spellings. cuDriverGetVersion gives 11040 for CUDA 11.4, and PyTorch prints that in its
// errors. Windows' Device Manager shows 32.0.15.6636 for 566.36, which is its last five digits.
func plainVersion(version string) string {
	if n, err := strconv.Atoi(version); err == nil && n >= 5000 && n%10 == 0 {
		return fmt.Sprintf("%d.%d", n/1000, n%1000/10)
	}
	if f := strings.Split(version, "."); len(f) == 4 && len(f[0]) == 2 && len(f[2]) == 2 && len(f[3]) == 4 {
		return f[2][1:] + f[3][:2] + "." + f[3][2:]
	}
	return version
}

func forBranch(version string, number, minor int) (Driver, error) {
	if number < branches[0].number {
		return Driver{}, fmt.Errorf("driver %s is older than any that ptxlint knows, which start at %d", version, branches[0].number)
	}
	d := Driver{Version: version, Future: number >= newestBranch().number+branchWidth}
	for _, b := range branches {
		if b.number <= number {
			d.CUDA = b.cuda()
		}
	}
	// Branch 540 is JetPack 6's alone, and moved from CUDA 12.2 to 12.6 with 540.4.
	if number == 540 && minor >= 4 {
		d.CUDA.Minor = 6
	}
	return d, nil
}

// IsZero reports whether d stands for no driver in particular.
func (d Driver) IsZero() bool { return d == Driver{} }

// Less reports whether d supports an older CUDA version than e. The CUDA version of a future branch is not known, so
// it is given the benefit of the doubt: a release for every branchWidth numbers, any of which may be a major one.
func (d Driver) Less(e Driver) bool {
	if d.isFutureBranch() || e.isFutureBranch() {
		return d.releasesAhead() < e.releasesAhead()
	}
	return d.CUDA.Less(e.CUDA)
}

// Compare orders drivers as Less does.
func (d Driver) Compare(e Driver) int {
	switch {
	case d.Less(e):
		return -1
	case e.Less(d):
		return 1
	}
	return 0
}

// Newer returns the later of two drivers, or a if neither is.
func Newer(a, b Driver) Driver {
	if a.Less(b) {
		return b
	}
	return a
}

func (d Driver) isFutureBranch() bool { return d.Future && d.Version != "" }

// releasesAhead returns how many CUDA releases d lies past the tables: at most for a branch, at least for a CUDA version.
func (d Driver) releasesAhead() int {
	newest := newestBranch()
	switch {
	case !d.Future:
		return 0
	case d.isFutureBranch():
		digits, _, _ := strings.Cut(d.Version, ".")
		number, _ := strconv.Atoi(digits) // ParseDriver has read it
		return (number - newest.number) / branchWidth
	case d.CUDA.Major == newest.major:
		return d.CUDA.Minor - newest.minor
	}
	return d.CUDA.Major - newest.major + d.CUDA.Minor
}

// ISA returns the newest known ISA version that the driver compiles.
func (d Driver) ISA() arch.Version { return arch.ISAForCUDA(d.CUDA) }

// String returns the driver's version, or else its CUDA version.
func (d Driver) String() string {
	if d.Version == "" && !d.IsZero() {
		return d.CUDA.String()
	}
	return d.Version
}

// Label returns both versions: "535 (CUDA 12.2)".
func (d Driver) Label() string {
	switch {
	case d.Version == "":
		return "for CUDA " + d.CUDA.String()
	case d.Future:
		return d.Version
	}
	return d.Version + " (CUDA " + d.CUDA.String() + ")"
}
