// Times some work, a child process and a sleep for each line, beside a ticker.
package main

import (
	"bufio"
	"fmt"
	"math/rand"
	"os"
	"os/exec"
	"sync/atomic"
	"time"
)

func main() {
	var ticks atomic.Int64
	go func() {
		for range time.Tick(300 * time.Millisecond) {
			ticks.Add(1)
		}
	}()
	fmt.Print("> ")
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); fmt.Print("> ") {
		started := time.Now()
		date, err := exec.Command("date", "+%T").Output()
		if err != nil {
			panic(err)
		}
		fmt.Printf("a child took %v to say %s", time.Since(started), date)
		time.Sleep(time.Second)
		fmt.Println(time.Since(started), "in all,", ticks.Load(), "ticks, rolled", rand.Intn(1000))
	}
}
