// Writes Go's CPU, heap, block and mutex profiles into the current folder.
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
)

var kept [][]byte
var sink uint64

func mix(value uint64) uint64 { // inlined
	return (value ^ value>>7) * 0x9e3779b97f4a7c15
}

//go:noinline
func spin(duration time.Duration) {
	for start := time.Now(); time.Since(start) < duration; {
		for i := 0; i < 100000; i++ {
			sink = mix(sink + 1)
		}
	}
}

//go:noinline
func descend(depth int) {
	if depth > 0 {
		descend(depth - 1)
	}
	spin(60 * time.Millisecond)
}

//go:noinline
func allocate() {
	for i := 0; i < 4000; i++ {
		block := make([]byte, 4096+i)
		if i%4 == 0 {
			kept = append(kept, block)
		}
	}
}

//go:noinline
func contend() {
	var lock sync.Mutex
	var group sync.WaitGroup
	for i := 0; i < 4; i++ {
		group.Add(1)
		go func() {
			defer group.Done()
			lock.Lock()
			time.Sleep(5 * time.Millisecond)
			lock.Unlock()
		}()
	}
	group.Wait()
}

func create(name string) *os.File {
	file, err := os.Create(name + ".pb.gz")
	if err != nil {
		panic(err)
	}
	return file
}

func main() {
	runtime.SetBlockProfileRate(1)
	runtime.SetMutexProfileFraction(1)
	pprof.StartCPUProfile(create("cpu"))
	pprof.Do(context.Background(), pprof.Labels("thread", "diver"), func(context.Context) {
		descend(3)
	})
	spin(200 * time.Millisecond)
	pprof.StopCPUProfile()
	allocate()
	contend()
	runtime.GC()
	for _, name := range []string{"heap", "allocs", "block", "mutex", "goroutine"} {
		pprof.Lookup(name).WriteTo(create(name), 0)
	}
}
