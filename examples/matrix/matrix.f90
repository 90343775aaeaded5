! Finds a matrix's largest eigenvalue by multiplying a vector with it again and again. Fortran stores
! a matrix column by column. docs/examples.md is the guide, and matrix.c the same in C.
!   build/examples/matrix-fortran rows|columns [STEPS]
module products
    use iso_fortran_env, only: real64
    implicit none
    integer, parameter :: order = 3000
    real(real64) :: matrix(order, order), vector(order), product(order)
contains
    subroutine multiply_by_rows()
        integer :: row, column
        do row = 1, order
            do column = 1, order
                product(row) = product(row) + matrix(row, column) * vector(column)
            end do
        end do
    end subroutine

    subroutine multiply_by_columns()
        integer :: row, column
        do column = 1, order
            do row = 1, order
                product(row) = product(row) + matrix(row, column) * vector(column)
            end do
        end do
    end subroutine
end module

program power_iteration
    use iso_fortran_env, only: error_unit
    use products
    implicit none
    procedure(multiply_by_rows), pointer :: multiply => null()
    character(32) :: argument
    integer :: steps = 40, status = 0, step, row, column
    real(real64) :: eigenvalue = 0

    call get_command_argument(1, argument)
    if (argument == 'rows') multiply => multiply_by_rows
    if (argument == 'columns') multiply => multiply_by_columns
    call get_command_argument(2, argument)
    if (argument /= '') read (argument, *, iostat=status) steps
    if (.not. associated(multiply) .or. command_argument_count() > 2 .or. status /= 0 .or. steps < 1) then
        write (error_unit, '(a)') 'the arguments are rows or columns, and then perhaps the number of steps'
        call exit(2)
    end if

    vector = 1
    do column = 1, order
        do row = 1, order
            matrix(row, column) = 1 + mod(row - 1 + 2 * (column - 1), 16)
        end do
    end do
    do step = 1, steps
        product = 0
        call multiply()
        eigenvalue = product(1)
        vector = product / eigenvalue
    end do
    print '(a, f0.3)', 'eigenvalue ', eigenvalue
end program
