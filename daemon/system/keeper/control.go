package keeper

import (
	"bufio"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// listen serves the control FIFO for as long as the keeper lives.
//
// A daemon holds the FIFO open, so the end of the file means that it has gone.
// The keeper then stands in as the writer, which makes reading wait again, until
// the next daemon announces itself.
func listen(input *feeder, daemonPIDs chan<- int, stops chan<- os.Signal) {
	_ = syscall.SetNonblock(controlFD, false) // macOS cannot poll a FIFO for its end
	requests := bufio.NewReader(os.NewFile(controlFD, controlFIFO))
	var ownWriter *os.File
	for {
		line, err := requests.ReadSlice('\n')
		if err != nil {
			daemonPIDs <- 0
			if ownWriter, err = os.OpenFile(controlFIFO, os.O_WRONLY, 0); err != nil {
				stops <- syscall.SIGTERM // the folder was deleted, so no daemon can ever come
				return
			}
			continue
		}
		if string(line) == requestFeed+"\n" { // the frequent one leaves no garbage
			input.wake()
			continue
		}
		switch request, argument, _ := strings.Cut(strings.TrimSpace(string(line)), " "); request {
		case requestAdopt:
			pid, _ := strconv.Atoi(argument)
			daemonPIDs <- pid
			_ = ownWriter.Close() // nil or closed if a daemon was here already
		case requestStop:
			stops <- syscall.SIGTERM
		}
	}
}
