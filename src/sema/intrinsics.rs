//! Fortran's intrinsic procedures, by how they treat their arguments.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    Elemental,
    /// It asks about its first argument without reading the value.
    Inquiry,
    Transformational,
    Subroutine,
}

const ELEMENTAL: &str = "abs achar acos acosd acosh adjustl adjustr aimag aint alog alog10 amax0 amax1 amin0 amin1 amod \
    anint asin asind asinh atan atan2 atan2d atand atanh bessel_j0 bessel_j1 bessel_jn bessel_y0 bessel_y1 bessel_yn bge bgt ble blt btest \
    cabs ceiling char cmplx conjg cos cosd cosh dabs dacos dasin datan datan2 dble dcmplx dconjg dcos dcosh ddim dexp \
    dfloat dim dimag dint dlog dlog10 dmax1 dmin1 dmod dnint dprod dshiftl dshiftr dsign dsin dsinh dsqrt dtan dtanh erf \
    erfc erfc_scaled exp exponent float floor fraction gamma hypot iabs iachar iand ibclr ibits ibset ichar idim idint \
    idnint ieor ifix index int ior ishft ishftc isign isnan leadz len_trim lge lgt lle llt log log10 log_gamma logical \
    maskl maskr max max0 max1 merge merge_bits min min0 min1 mod modulo nearest nint not popcnt poppar real rrspacing \
    scale scan set_exponent shifta shiftl shiftr sign sin sind sinh sngl spacing sqrt tan tand tanh trailz verify";
const INQUIRY: &str = "allocated associated bit_size digits epsilon huge is_contiguous kind lbound len loc maxexponent \
    minexponent new_line precision present radix range rank shape size sizeof storage_size tiny ubound";
const TRANSFORMATIONAL: &str = "all any count cshift dot_product eoshift findloc iall iany iparity matmul maxloc maxval \
    minloc minval norm2 null pack parity product repeat reshape selected_char_kind selected_int_kind selected_real_kind \
    spread sum transfer transpose trim unpack";
const SUBROUTINES: &str = "abort cpu_time date_and_time exit move_alloc mvbits random_number random_seed system_clock";

pub fn intrinsic(name: &str) -> Option<Intrinsic> {
    static ALL: LazyLock<FxHashMap<&str, Intrinsic>> = LazyLock::new(|| {
        let groups = [
            (ELEMENTAL, Intrinsic::Elemental),
            (INQUIRY, Intrinsic::Inquiry),
            (TRANSFORMATIONAL, Intrinsic::Transformational),
            (SUBROUTINES, Intrinsic::Subroutine),
        ];
        groups.into_iter().flat_map(|(names, group)| names.split(' ').map(move |name| (name, group))).collect()
    });
    ALL.get(name).copied()
}

/// The prefixes of all the names that a library's module exports.
pub(super) fn library_prefixes(module: &str) -> Option<&'static [&'static str]> {
    match module {
        "omp_lib" | "omp_lib_kinds" => Some(&["omp_", "ompx_", "kmp_", "openmp_version"]),
        "ieee_arithmetic" | "ieee_exceptions" | "ieee_features" => Some(&["ieee_"]),
        "mpi" | "mpi_f08" => Some(&["mpi_", "pmpi_", "mpix_"]),
        "openacc" => Some(&["acc_", "openacc_version"]),
        _ => None,
    }
}
