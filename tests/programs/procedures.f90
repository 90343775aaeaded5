! Each kind of Fortran procedure, and OpenMP regions in them. All spend their time in clock::spin.
module clock
contains
    subroutine spin()
        real :: start, now
        integer, volatile :: turn
        call cpu_time(start)
        now = start
        do while (now - start < 0.02)
            do turn = 1, 50000
            end do
            call cpu_time(now)
        end do
    end subroutine
end module

module heat
    use clock
    interface
        module subroutine cool()
        end subroutine
    end interface
contains
    subroutine relax()
        call sweep()
        !$omp parallel num_threads(1)
        call spin()
        !$omp end parallel
    contains
        subroutine sweep()
            call spin()
        end subroutine
    end subroutine
end module

submodule (heat) cooling
contains
    module subroutine cool()
        call spin()
    end subroutine
end submodule

subroutine legacy()
    use clock
    !$omp parallel num_threads(1)
    call spin()
    !$omp end parallel
end subroutine

program weather
    use heat
    call relax()
    call cool()
    call legacy()
    call report()
    !$omp parallel num_threads(1)
    call spin()
    !$omp end parallel
contains
    subroutine report()
        !$omp parallel num_threads(1)
        call spin()
        !$omp end parallel
    end subroutine
end program
