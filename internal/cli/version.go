package cli

import (
	"runtime/debug"
	"strings"
)

// version is set by the linker in a release build.
var version string

// releaseVersion falls back on what the go command recorded, as for go install.
func releaseVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "dev"
}
