! As fields.c, for derived types.
module particles
  type particle
    integer :: id
    real(8) :: speed
    real(8), allocatable :: trail(:)
    integer :: age
  end type
end module

! touches: particle::speed
real(8) function of_argument(one)
  use particles
  type(particle), intent(in) :: one
  of_argument = one%speed
end function

! touches: particle::age
integer function of_array(all, i)
  use particles
  integer(8), value :: i
  type(particle), intent(in) :: all(*)
  of_array = all(i)%age
end function

! touches: particle::trail, real(kind=8)
real(8) function of_allocatable(one, i)
  use particles
  integer(8), value :: i
  type(particle), intent(in) :: one
  of_allocatable = one%trail(i)
end function

program main
end program
