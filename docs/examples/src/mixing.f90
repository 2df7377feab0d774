module mixing
  use sizes
  implicit none
contains
  subroutine mix(n, a, b)
    integer, intent(in) :: n
    real(wp), intent(in) :: a(n)
    real(wp), intent(out) :: b(n)
    real(wp) :: t(species), u(species), total
    integer :: i, k

    !$omp target teams distribute parallel do private(t, u, total, k) map(to: a) map(from: b)
    do i = 1, n
      do k = 1, species
        t(k) = a(i) + k
        u(k) = a(i)*k
      end do
      total = 0
      do k = 1, species
        total = total + t(k)*u(species + 1 - k)
      end do
      b(i) = total
    end do
  end subroutine mix
end module mixing
