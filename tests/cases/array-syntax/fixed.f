! test: source build run needed gfortran
      PROGRAM FIXED
      DOUBLE PRECISION A(40)
      N = 39
      DO 10 I = 1, 40
   10 A(I) = I
C$OMP TARGET MAP(TOFROM: A)
      A(2:N) = A(1:N-1) + DOT_PRODUCT(A(1:2), (/ A(2), 1D0 /))
C$OMP END TARGET
      IF (A(2) .EQ. 5 .AND. A(39) .EQ. 42) PRINT '(A)', 'PASS'
      END
