package baseline

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxlint/ptxlint/internal/diag"
)

func TestEntriesOutliveTheArchitecturesAndVersionOfCUB(t *testing.T) {
	for stored, now := range map[string]string{
		"_ZN3cub17CUB_200802_SM_8004ScanEv":                              "_ZN3cub20_V_300200_SM_800_9004ScanEv",
		"void cub::CUB_200802_SM_800::Scan<(anonymous namespace)::Op>()": "_ZN3cub16_V_300200_SM_9004ScanIN14_GLOBAL__N__aa2OpEEEvv",
	} {
		dir := t.TempDir()
		path, file := filepath.Join(dir, "baseline.json"), filepath.Join(dir, "k.ptx")
		text := fmt.Sprintf(`{"version": 1, "findings": [{"rule": "r", "file": "k.ptx", "symbol": %q, "count": 1}]}`, stored)
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		b, err := Load(path)
		require.NoError(t, err)
		var same diag.Finding
		same.Rule, same.File, same.Member, same.Symbol = "r", file, file, now
		other := same
		other.Symbol = "_ZN3cub16_V_300200_SM_9004SortEv"
		assert.Equal(t, map[*diag.Finding]bool{&same: true}, b.Known([]*diag.Finding{&other, &same}), stored)
	}
}

func TestCondaPackagesLoseTheirVersionAndKeepTheirVariant(t *testing.T) {
	for name, want := range map[string]string{
		"dist/ops-gpu-5.5.1-cuda129_py312h41cae9c_1.conda":   "dist/ops-gpu-*-cuda129_py312*.conda",
		"pkg-ops-5.6-cuda129hd86434a_3.tar.zst!lib/ops.so.5": "pkg-ops-*-cuda129*.tar.zst!lib/ops.so.*",
		"ops-1.0-py38_0.tar.bz2":                             "ops-*-py38*.tar.bz2",
		"ops-1.0-source.tar.bz2":                             "ops-1.0-source.tar.bz2",
	} {
		assert.Equal(t, want, stableFile(name).Value())
		assert.Equal(t, want, stableFile(want).Value())
	}
}
