- id: offlift-fix
  name: offlift fix
  description: Rewrite OpenMP target regions in place.
  entry: offlift fix
  language: rust
  files: &fortran '(?i)\.(f|for|ftn|f77|fpp|f90|f95|f03|f08|f18|f23|fypp)$'
  require_serial: true

- id: offlift-check
  name: offlift check
  description: Fail if offlift would rewrite an OpenMP target region.
  entry: offlift check
  language: rust
  files: *fortran
  require_serial: true
