! test: source build run gfortran
      PROGRAM FIXED
C     Sentinels, continuations and sequence numbers as old codes have them.
      IMPLICIT REAL*8 (A-H, O-Z)
      PARAMETER (N = 300)
      DIMENSION R(N, 2), WORKSPACE(2), ANOTHERWORKSPACE(2)
      DIMENSION YETANOTHERWORKSPACE(2), ANDONEMOREWORKSPACE(2)
c$omp target teams distribute parallel do collapse(2)
*$omp+ private(WORKSPACE, ANOTHERWORKSPACE, YETANOTHERWORKSPACE,
c$omp& ANDONEMOREWORKSPACE, T)
      DO 10 J = 1, 2                                                    00000100
      DO 10, I = 1, N                                                   00000110
         WORKSPACE(1) = I
         ANOTHERWORKSPACE(1) = WORK
     &SPACE(1)
         YETANOTHERWORKSPACE(1) = ANOTHERWORKSPACE(1)
	 ANDONEMOREWORKSPACE(1) =
	1 YETANOTHERWORKSPACE(1)
         T = ANDONEMOREWORKSPACE(1)
c$       IF (T .LT. 0) T = 0
   10 R(I, J) = T
      DO 20 I = 1, N
         IF (R(I, 1) + R(I, 2) .NE. 2*I) STOP 1
   20 CONTINUE
      PRINT '(A)', 'PASS'
      END
