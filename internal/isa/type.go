package isa

// A Type is the type of a register, variable or instruction.
type Type uint8

// The types. Those from BF16 on appear only in instructions; registers hold them as bits.
const (
	NoType Type = iota
	Pred
	B8
	B16
	B32
	B64
	B128
	U8
	U16
	U32
	U64
	S8
	S16
	S32
	S64
	F16
	F16x2
	F32
	F64
	TexRef
	SamplerRef
	SurfRef
	BF16
	BF16x2
	TF32
)

type typeInfo struct {
	name string
	bits int
}

var typeInfos = [...]typeInfo{
	NoType: {"", 0}, Pred: {".pred", 1},
	B8: {".b8", 8}, B16: {".b16", 16}, B32: {".b32", 32}, B64: {".b64", 64}, B128: {".b128", 128},
	U8: {".u8", 8}, U16: {".u16", 16}, U32: {".u32", 32}, U64: {".u64", 64},
	S8: {".s8", 8}, S16: {".s16", 16}, S32: {".s32", 32}, S64: {".s64", 64},
	F16: {".f16", 16}, F16x2: {".f16x2", 32}, F32: {".f32", 32}, F64: {".f64", 64},
	TexRef: {".texref", 64}, SamplerRef: {".samplerref", 64}, SurfRef: {".surfref", 64},
	BF16: {".bf16", 16}, BF16x2: {".bf16x2", 32}, TF32: {".tf32", 32},
}

// ParseType returns the type with a name such as ".u32", or NoType.
func ParseType(name string) Type {
	for t, info := range typeInfos {
		if info.name == name {
			return Type(t)
		}
	}
	return NoType
}

func (t Type) String() string { return typeInfos[t].name }

// Bits returns the width of t.
func (t Type) Bits() int { return typeInfos[t].bits }

// A Space is a state space.
type Space uint8

// The state spaces. An instruction that names none uses generic addresses.
const (
	Generic Space = iota
	Reg
	SReg
	Global
	Shared
	Local
	Const
	Param
	Tex
)

var spaceNames = [...]string{
	Generic: "generic", Reg: ".reg", SReg: ".sreg", Global: ".global", Shared: ".shared",
	Local: ".local", Const: ".const", Param: ".param", Tex: ".tex",
}

// ParseSpace returns the state space with a name such as ".global", or Generic.
func ParseSpace(name string) Space {
	for s, n := range spaceNames {
		if n == name {
			return Space(s)
		}
	}
	return Generic
}

func (s Space) String() string { return spaceNames[s] }
