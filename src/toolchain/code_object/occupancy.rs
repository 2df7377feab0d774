//! How many wavefronts of a kernel fit on one SIMD of gfx90a or gfx942.

use super::KernelMetadata;

const MAX_WAVES: u32 = 8;
const WAVE_SIZE: u32 = 64;
const VECTOR_REGISTERS: u32 = 512;
const VECTOR_GRANULE: u32 = 8;
const SCALAR_REGISTERS: u32 = 800;
const LDS_BYTES: u32 = 64 * 1024;
/// The SIMDs of a compute unit share its LDS.
const SIMDS: u32 = 4;

pub fn waves(kernel: &KernelMetadata) -> u32 {
    let by_vectors = VECTOR_REGISTERS / VECTOR_GRANULE / kernel.vector_registers.div_ceil(VECTOR_GRANULE).max(1);
    let by_scalars = SCALAR_REGISTERS / kernel.sgprs.max(1);
    let teams = LDS_BYTES / kernel.lds.max(1);
    let by_lds = teams.saturating_mul(kernel.team_size.div_ceil(WAVE_SIZE)).div_ceil(SIMDS);
    by_vectors.min(by_scalars).min(by_lds).clamp(1, MAX_WAVES)
}
