// Spends its time in known calls, chosen by its argument.
package main

import (
	"os"
	"runtime"
	"syscall"
	"time"
)

var sink uint64

func mix(value uint64) uint64 {
	return value*value%1000003 + value%999983 // line: mix
}

//go:noinline
func leaf(value uint64) uint64 {
	for i := 0; i < 100000; i++ {
		value = mix(value) // line: call of mix
	}
	return value
}

type job struct{ work func() }

// Its name ends as those of a C compiler's clones do.
//
//go:noinline
func (j *job) clone() {
	var start, now syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &start)
	for now.Utime.Nano()+now.Stime.Nano()-start.Utime.Nano()-start.Stime.Nano() < 60e6 {
		j.work()
		syscall.Getrusage(syscall.RUSAGE_SELF, &now)
	}
}

//go:noinline
func compute() {
	sink += leaf(sink + 2)
}

//go:noinline
func readClock() {
	for i := 0; i < 10000; i++ {
		sink += uint64(time.Now().Nanosecond())
	}
}

//go:noinline
func raise() {
	for i := 0; i < 100; i++ {
		syscall.Tgkill(os.Getpid(), syscall.Gettid(), syscall.SIGURG)
	}
}

//go:noinline
func descend(depth int) int {
	if depth == 0 {
		return 0
	}
	return descend(depth-1) + 1
}

func grow() {
	done := make(chan int)
	go func() { done <- descend(200) }()
	<-done
}

func worker(done chan bool) {
	(&job{compute}).clone()
	done <- true
}

func main() {
	if os.Args[1] == "compute" {
		(&job{compute}).clone()
		done := make(chan bool)
		go worker(done)
		<-done
		return
	}
	for _, work := range []func(){readClock, raise, grow, runtime.GC} {
		(&job{work}).clone()
	}
	// Goes on gently until its input ends.
	go func() {
		os.Stdin.Read(make([]byte, 1))
		os.Exit(0)
	}()
	for {
		time.Sleep(20 * time.Millisecond)
		readClock()
		raise()
	}
}
