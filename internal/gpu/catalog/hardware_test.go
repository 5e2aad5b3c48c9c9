package catalog

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxlint/ptxlint/ptx/arch"
)

func TestGPUsAsPeopleTypeThem(t *testing.T) {
	for list, want := range map[string][]int{
		"sm_86": {86}, "86": {86}, "8.6": {86}, "SM86": {86}, "compute_80": {80}, "sm_90a": {90}, "10.0f": {100},
		"8.0;8.6+PTX": {80, 86}, "7.5 8.0 9.0a+PTX": {75, 80, 90}, "80-real;90-virtual;": {80, 90}, "12.0": {120},
		"sm_101": {110}, "sm_130": {130}, "90,H100, h200": {90}, "A100 H100": {80, 90}, "A10": {86},
		"RTX 4090": {89}, "rtx4090": {89}, "4090": {89}, "RTX 3080 Ti": {86}, "2080ti": {75}, "A6000": {86},
		"NVIDIA A100-SXM4-80GB": {80}, "NVIDIA H100 80GB HBM3": {90}, "Tesla V100-PCIE-16GB": {70},
		"NVIDIA GeForce RTX 4070 Ti SUPER": {89}, "NVIDIA RTX 4000 SFF Ada Generation": {89}, "Quadro RTX 6000": {75},
		"NVIDIA RTX PRO 6000 Blackwell Server Edition": {120}, "Quadro P4000": {61},
		"GTX Titan X": {52}, "TITAN X (Pascal)": {61}, "Jetson Nano": {53}, "Jetson Orin Nano": {87}, "Jetson AGX Thor": {110},
		"NVIDIA B300 SXM6 AC": {103}, "NVIDIA H20-3e": {90}, "RTX 2000E Ada Generation": {89}, "GeForce RTX 3050 A Laptop GPU": {89},
		"GeForce MX570 A": {86}, "GH200 144G HBM3e": {90}, "RTX 5090 D v2": {120}, "RTX 6000D": {120}, "A100-PG509-200": {80},
		"RTX A6000 Ada": {89}, "RTX 6000 Blackwell": {120}, "RTX A6000 Ampere": {86}, "H100 Ada": {90, 89}, "A100 90": {80, 90},
		"|   0  Tesla T4       Off  | 00000000:00:04.0 Off |  0 |": {75}, "|   1  NVIDIA GeForce RTX 5070 ...  WDDM |": {120},
		"NVIDIA® GeForce RTX™ 4060": {89},
		"GRID A100-4C":              {80}, "NVIDIA A10-24Q": {86}, "H100XM-1-10CME": {90}, "GRID RTX6000P-4Q": {75}, "GRID V100DX-32Q": {70},
		"A100-SXM4-40GB MIG 1g.5gb": {80}, "NVIDIA-H100-80GB-HBM3-MIG-1g.10gb": {90}, "H200 MIG 1c.3g.71gb+me": {90},
		"nvidia-tesla-t4": {75}, "nvidia-h100-mega-80gb": {90}, "NVIDIA_TESLA_P4": {61}, "A100-80GB:4": {80}, "8xH100": {90},
		"p4d": {80}, "p4": {61}, "g5.xlarge ml.g6e.2xlarge": {86, 89}, "p6-b300.48xlarge": {103}, "a2-highgpu-1g": {80}, "a2": {86},
		"Standard_NC24ads_A100_v4": {80}, "Rubin": {107}, "Vera Rubin NVL72": {107}, "sm_107f": {107},
		"Tesla V100-FHHL-16GB": {70}, "Tesla V100-SXM2-32GB-LS": {70}, "Tesla PG503-216": {70}, "A100 80 GB": {80}, "DGX H100": {90},
		"Standard_NC6s_v3": {70}, "Standard_ND96asr_v4": {80}, "Standard_ND128isr_NDR_GB200_v6": {100}, "BM.GPU.H100.8": {90},
		"gpu_8x_h100_sxm5": {90}, "GPU 0: NVIDIA A100-SXM4-40GB (UUID: GPU-12ab)": {80}, "Jetson AGX Orin Developer Kit": {87},
		"NVIDIA GeForce RTX 3060 ...": {86}, "NVIDIA A100-SXM...": {80}, "GeForce GTX 108...": {61}, "NVIDIA RTX 4000 Ad…": {89},
		"NVIDIA RTX PRO 6000 Blac...": {120}, "GP104 [GeForce GTX 1080]": {61}, "GK208B [GeForce GT 730]": {35}, "GF108 [GeForce GT 730]": {21},
		"01:00.0 3D controller [0302]: NVIDIA Corporation GA107M [GeForce RTX 3050 Mobile / Max-Q] [10de:25a2] (rev a1)": {86},
		"GB100 [B200]": {100}, "GT 710": {35}, "Quadro M2000M": {50}, "Quadro M2000": {52}, "GTX 965M": {52}, "GTX 780M": {30}, "13.0": {130},
		"Ampere": {80, 86}, "Ada Lovelace": {89}, "Turing+PTX;Hopper": {75, 90}, "all-major": {50, 60, 70, 80, 90, 100, 120},
	} {
		gpus, err := ParseGPUs(list)
		require.NoError(t, err, list)
		var got []int
		for _, g := range gpus {
			got = append(got, g.SM)
		}
		assert.Equal(t, want, got, list)
	}
}

func TestUnknownGPUsGetTheNearestName(t *testing.T) {
	for list, want := range map[string]string{
		"RTX 4009": "RTX 4090", "Hoper": "Hopper", "sm_85": "sm_", "RTX 6000": "Quadro RTX 6000, RTX 6000 Ada or RTX PRO 6000",
		"GeForce GT 730": "is sm_21, sm_30 or sm_35", "NVIDIA GeForce ...": "nvidia-smi -L", "GeForce GTX 9...": "cut too short",
		"ASUS TUF Gaming GeForce RTX 4070 Ti SUPER OC": "did you mean RTX 4070?",
		"GTX 690M": "unknown GPU", "g4ad.xlarge": "unknown GPU", "A100 fast": "unknown GPU", "RTX 4009-24Q": "unknown GPU",
		"8.66": "unknown GPU", "sm_860": "unknown GPU", "gfx90a": "such as H100", "NVIDIA": "unknown GPU", " ; ": "no GPU is named",
	} {
		_, err := ParseGPUs(list)
		assert.ErrorContains(t, err, want, list)
	}
}

func TestEveryProductNamesItsOwnGPU(t *testing.T) {
	for _, g := range products() {
		got, err := ParseGPUs(g.Product)
		require.NoError(t, err)
		assert.Equal(t, []GPU{g}, got)
	}
}

func TestFirstDriverReadsTheFirstISA(t *testing.T) {
	for _, g := range GPUs() {
		target := g.Target()
		if g.SM == 110 {
			target.SM = 101
		}
		isa, ok := target.FirstISA()
		require.True(t, ok, g)
		assert.False(t, g.FirstDriver().ISA().Less(isa), g)
	}
}

func TestDrivers(t *testing.T) {
	for text, want := range map[string]string{
		"535": "535 (CUDA 12.2)", "535.104.05": "535.104.05 (CUDA 12.2)", "R550": "550 (CUDA 12.4)", "537.13": "537.13 (CUDA 12.2)",
		"12.2": "535 (CUDA 12.2)", "CUDA 13": "580 (CUDA 13.0)", "12.4.1": "550 (CUDA 12.4)", "540.4.0": "540.4.0 (CUDA 12.6)",
		"615.71.09": "615.71.09 (CUDA 13.4)", "13.5": "620 (CUDA 13.5)", "700": "700", "14.0": "for CUDA 14.0",
		"Driver Version: 552.22": "552.22 (CUDA 12.4)", "CUDA Version: 12.4": "550 (CUDA 12.4)", "nvidia-driver-535": "535 (CUDA 12.2)",
		"| NVIDIA-SMI 550.76.01  Driver Version: 552.22  CUDA Version: 12.4 |":     "552.22 (CUDA 12.4)",
		"| NVIDIA-SMI 610.43.02  KMD Version: 610.43.02  CUDA UMD Version: 13.3 |": "610.43.02 (CUDA 13.3)",
		"Driver Version: 535.104.05  CUDA Version: 12.8":                           "570 (CUDA 12.8)",
		"NVRM version: NVIDIA UNIX x86_64 Kernel Module  535.183.01  Sun May 12":   "535.183.01 (CUDA 12.2)",
		"JetPack 6.2": "560 (CUDA 12.6)", "jetpack 6": "535 (CUDA 12.2)", "JP5.1.2": "470 (CUDA 11.4)", "JetPack 4": "410 (CUDA 10.0)",
	} {
		d, err := ParseDriver(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, d.Label())
	}
	for _, text := range []string{"", "new", "12.", "12.10", "8.6", "53", "200", "-1", "1.2.3.4", "5350", "JetPack 9.9", "JetPack", "Driver Version: N/A"} {
		_, err := ParseDriver(text)
		assert.Error(t, err, text)
	}
	d, _ := ParseDriver("580.178.04")
	assert.Equal(t, arch.Version{Major: 9}, d.ISA())
	assert.Equal(t, "525", ForToolkit(arch.Version{Major: 12, Minor: 9}).String())
	assert.Equal(t, "440", ForToolkit(arch.Version{Major: 10, Minor: 2}).String())
}

func TestVersionsThatAreNoGPU(t *testing.T) {
	for item, want := range map[string]bool{
		"12.4": true, "11.8": true, "10.2": true, "CUDA 12.1": true, "535.104.05": true,
		"12.0": false, "12.1": false, "10.1": false, "9.0": false, "13.0": false, "14.0": false, "10.5": false, "sm_124": false,
		"124": false, "12.4+PTX": false, "A100": false,
	} {
		assert.Equal(t, want, IsDriverNotGPU(item), item)
	}
}

func TestOrderOfDriversPastTheTables(t *testing.T) {
	for _, c := range []struct {
		a, b string
		less bool
	}{
		{"620", "625", true}, {"625", "620", false}, {"625", "630", true}, {"625.10", "627.20", false},
		{"625", "13.6", false}, {"625", "13.7", true}, {"625", "14.0", false}, {"625", "14.1", true}, {"13.9", "14.0", true},
	} {
		a, err := ParseDriver(c.a)
		require.NoError(t, err)
		b, err := ParseDriver(c.b)
		require.NoError(t, err)
		assert.Equal(t, c.less, a.Less(b), c)
	}
}

func TestFirstDrivers(t *testing.T) {
	for list, want := range map[string]string{
		"H100": "520", "H200 NVL": "550", "H200,H100": "520", "sm_103": "580", "B300": "580", "DGX Spark": "580", "sm_130": "615",
	} {
		gpus, err := ParseGPUs(list)
		require.NoError(t, err)
		assert.Equal(t, want, gpus[0].FirstDriver().String(), list)
	}
}

func TestOccupancy(t *testing.T) {
	for _, c := range []struct {
		sm, threads, registers, shared int
		want                           Occupancy
	}{
		{90, 256, 32, 0, Occupancy{8, 100, ByThreads}},
		{90, 256, 33, 0, Occupancy{6, 75, ByRegisters}},
		{90, 1024, 65, 0, Occupancy{0, 0, ByRegisters}},
		{86, 32, 16, 0, Occupancy{16, 33, ByBlocks}},
		{86, 128, 16, 49152, Occupancy{2, 16, ByShared}},
		{61, 128, 16, 49153, Occupancy{0, 0, ByShared}},
		{80, 1025, 16, 0, Occupancy{0, 0, ByThreads}},
	} {
		limits, ok := ForSM(c.sm).Limits()
		require.True(t, ok)
		assert.Equal(t, c.want, limits.Occupancy(c.threads, c.registers, c.shared), c)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("8.0;8.6+PTX,RTX 4090")
	f.Add("535.104.05")
	f.Fuzz(func(t *testing.T, text string) {
		if gpus, err := ParseGPUs(text); err == nil {
			assert.NotEmpty(t, gpus)
		}
		if d, err := ParseDriver(text); err == nil {
			assert.False(t, d.IsZero())
		}
	})
}
