package relay

import (
	"bufio"
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

// Tunnel answers a CONNECT to an address that the relay covers, until ctx ends.
func (r *Relay) Tunnel(ctx context.Context, w http.ResponseWriter, address string) {
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n") // a client that has gone sends nothing
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	r.serveConn(ctx, readAhead{conn, bufio.NewReader(io.MultiReader(strings.NewReader(string(early)), conn))}, address)
}

// Serve stands in for an address on a listener, for clients that ask no proxy, until ctx ends.
func (r *Relay) Serve(ctx context.Context, listener net.Listener, address string) {
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go r.serveConn(ctx, readAhead{conn, bufio.NewReader(conn)}, address)
	}
}

func (r *Relay) serveConn(ctx context.Context, ahead readAhead, address string) {
	const handshake = 0x16
	context.AfterFunc(ctx, func() { _ = ahead.Close() })
	first, err := ahead.reader.Peek(1)
	if err != nil {
		_ = ahead.Close()
		return
	}
	conn, scheme, host := net.Conn(ahead), "http", strings.TrimSuffix(address, ":80")
	if first[0] == handshake {
		name, _, _ := net.SplitHostPort(address)
		certificate := func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return r.authority.issue(name) }
		conn, scheme, host = tls.Server(ahead, &tls.Config{GetCertificate: certificate}), "https", strings.TrimSuffix(address, ":443")
	}
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			request.URL.Scheme, request.URL.Host = scheme, host // whatever the request itself claims
			r.ServeHTTP(w, request)
		}),
		ReadHeaderTimeout: time.Minute,
		IdleTimeout:       time.Minute,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ErrorLog:          log.New(io.Discard, "", 0), // a command must not write the service's log
	}
	_ = server.Serve(&oneConn{Conn: conn}) // it returns at once, and the connection is served on
}

// readAhead is a connection of which some has been read.
type readAhead struct {
	net.Conn
	reader *bufio.Reader
}

func (c readAhead) Read(p []byte) (int, error) { return c.reader.Read(p) }

// oneConn is a listener that has a single connection to give.
type oneConn struct {
	net.Conn
	given atomic.Bool
}

func (l *oneConn) Accept() (net.Conn, error) {
	if l.given.Swap(true) {
		return nil, net.ErrClosed
	}
	return l.Conn, nil
}

func (l *oneConn) Close() error { return nil }

func (l *oneConn) Addr() net.Addr { return l.LocalAddr() }
