! Sums an array whose strides are known only as it runs: across its columns, and then along them.
module walks
    implicit none
contains
    subroutine across(grid, sums)
        real(8), intent(in) :: grid(:, :)
        real(8), intent(inout) :: sums(:)
        integer :: i, j
        do i = 1, size(grid, 1)
            do j = 1, size(grid, 2)
                sums(j) = sums(j) + grid(i, j)
            end do
        end do
    end subroutine

    subroutine along(grid, sums)
        real(8), intent(in) :: grid(:, :)
        real(8), intent(inout) :: sums(:)
        integer :: i, j
        do j = 1, size(grid, 2)
            do i = 1, size(grid, 1)
                sums(i) = sums(i) + grid(i, j)
            end do
        end do
    end subroutine
end module

program memory_walks
    use walks
    implicit none
    real(8), allocatable :: grid(:, :), sums(:)
    real :: now
    allocate (grid(1024, 1024), sums(1024), source=1.0d0)
    do
        call cpu_time(now)
        if (now > 0.12) exit
        if (now < 0.06) call across(grid, sums)
        if (now >= 0.06) call along(grid, sums)
    end do
    print *, sums(1) > 0
end program
