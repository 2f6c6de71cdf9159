package tools

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Stdio is `tatara mcp`: a relay to the run at socket or, with no socket, a server that only lists the tools.
func Stdio(ctx context.Context, version, socket string, listed []Tool) error {
	done := make(chan error, 2)
	if socket == "" {
		go func() { done <- newListing(version, listed).Run(ctx, patientStdio{}) }()
	} else {
		conn, err := net.Dial("unix", socket)
		if err != nil {
			return fmt.Errorf("no run listens at %s (%s): %w", socket, SocketVariable, err)
		}
		defer conn.Close()
		relay := func(to io.Writer, from io.Reader) {
			_, err := io.Copy(to, from)
			done <- err
		}
		go relay(conn, os.Stdin)
		go relay(os.Stdout, conn)
	}
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return nil
	}
}

// patientStdio answers the requests that it has read before it acts on the end
// of its input. The SDK drops them, so `tatara mcp < requests` would print nothing.
type patientStdio struct{}

func (patientStdio) Connect(ctx context.Context) (mcp.Connection, error) {
	conn, err := (&mcp.StdioTransport{}).Connect(ctx)
	return &patientConn{Connection: conn}, err
}

type patientConn struct {
	mcp.Connection
	unanswered atomic.Int64
}

func (c *patientConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		c.unanswered.Add(1)
	}
	if err != nil {
		c.awaitAnswers()
	}
	return message, err
}

// awaitAnswers gives up after a second, since some requests, such as a subscription, stay open for good.
func (c *patientConn) awaitAnswers() {
	deadline := time.Now().Add(time.Second)
	for c.unanswered.Load() > 0 && time.Now().Before(deadline) {
		time.Sleep(time.Millisecond)
	}
}

func (c *patientConn) Write(ctx context.Context, message jsonrpc.Message) error {
	if _, ok := message.(*jsonrpc.Response); ok {
		defer c.unanswered.Add(-1)
	}
	return c.Connection.Write(ctx, message)
}
