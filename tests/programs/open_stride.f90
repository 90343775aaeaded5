! A loop over arrays of assumed shape, whose stride the compiler cannot know.
module kernels
contains
  subroutine blend(a, b)
    real :: a(:), b(:)
    integer :: i
    do i = 1, size(a)
      a(i) = a(i) * 0.5 + b(i) * b(i)
    end do
  end subroutine
end module

program open_stride
  use kernels
  real :: a(2000), b(2000), now
  integer :: turn
  a = 1
  b = 1
  now = 0
  do while (now < 0.05)
    do turn = 1, 500
      call blend(a, b)
    end do
    call cpu_time(now)
  end do
end program
