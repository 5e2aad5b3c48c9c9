# One process gets all the files: it works in parallel by itself, and prints one summary.
- id: ptxlint
  name: ptxlint
  description: Find what is wrong with PTX, cubins and fatbins
  entry: ptxlint lint
  language: golang
  files: (?i)\.(ptx|cubin|fatbin)$
  require_serial: true

- id: ptxlint-strip
  name: ptxlint strip
  description: Remove debug data, build paths and padding from PTX, cubins and fatbins
  entry: ptxlint strip --write
  language: golang
  files: (?i)\.(ptx|cubin|fatbin)$
  require_serial: true
