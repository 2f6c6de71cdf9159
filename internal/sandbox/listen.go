package sandbox

import (
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
)

// listenProgram starts tatara's own binary, which a fetch's sandbox inherits as descriptor 5. It opens
// ports in the sandbox's network, hands them to the tatara outside over a Unix socket, and ends.
const listenProgram = "/proc/self/fd/5 --listen-in-sandbox"

// This is not in main, so that it holds for each binary that can call Prepare.
func init() {
	if len(os.Args) < 2 || os.Args[0]+" "+os.Args[1] != listenProgram {
		return
	}
	if err := sendListeners(syscall.Stdout, os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func sendListeners(socket int, addresses []string) error {
	var descriptors []int
	for _, address := range addresses {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return err
		}
		file, err := listener.(*net.TCPListener).File()
		if err != nil {
			return err
		}
		defer file.Close()
		descriptors = append(descriptors, int(file.Fd()))
	}
	return syscall.Sendmsg(socket, []byte("\n"), syscall.UnixRights(descriptors...), nil, 0)
}

// receiveListeners waits for one byte, and returns the listeners that came with it.
func receiveListeners(socket *os.File) ([]net.Listener, error) {
	conn, err := net.FileConn(socket)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	control := make([]byte, 4<<10)
	n, controlSize, _, _, err := conn.(*net.UnixConn).ReadMsgUnix(make([]byte, 1), control)
	if n <= 0 {
		return nil, io.EOF
	}
	if err != nil || controlSize == 0 {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(control[:controlSize])
	if err != nil {
		return nil, err
	}
	descriptors, err := syscall.ParseUnixRights(&messages[0])
	var listeners []net.Listener
	for _, descriptor := range descriptors {
		file := os.NewFile(uintptr(descriptor), "listener")
		defer file.Close()
		listener, err := net.FileListener(file)
		if err != nil {
			return nil, err
		}
		listeners = append(listeners, listener)
	}
	return listeners, err
}

// socketPair returns two connected Unix sockets, which no other child inherits.
func socketPair() (one, other *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	return os.NewFile(uintptr(pair[0]), "socket"), os.NewFile(uintptr(pair[1]), "socket"), nil
}
