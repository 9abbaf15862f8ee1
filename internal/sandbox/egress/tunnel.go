package egress

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
)

func (e *Egress) tunnel(w http.ResponseWriter, r *http.Request) {
	remote, err := e.dialTunnel(r.Context(), r.Host)
	if err != nil {
		explain(w, r, err)
		return
	}
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		_ = remote.Close()
		return
	}
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n") // a client that has gone ends the splice
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	_, _ = remote.Write(early)
	splice(r.Context(), client, remote)
}

func (e *Egress) dialTunnel(ctx context.Context, address string) (net.Conn, error) {
	via, _ := e.upstream(&url.URL{Scheme: "https", Host: address})
	if via == nil {
		return e.dialDirect(ctx, "tcp", address)
	}
	if err := e.admitChained(ctx, address); err != nil {
		return nil, err
	}
	dial, port := dialer.DialContext, "80"
	if via.Scheme == "https" {
		dial, port = (&tls.Dialer{NetDialer: &dialer}).DialContext, "443"
	}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), port)))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := connect(conn, address, via.User); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// connect asks an upstream proxy for a tunnel.
func connect(conn net.Conn, address string, user *url.Userinfo) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	// Nothing follows the answer until the client has spoken, so the buffer holds no more.
	response, err := http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // the body is the tunnel
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the upstream proxy answered %s", response.Status)
	}
	return err
}

// Forward joins each connection to target, if the policy allows it, until ctx ends.
func (e *Egress) Forward(ctx context.Context, listener net.Listener, target string) {
	listener = Limit(listener)
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			remote, err := e.dialDirect(ctx, "tcp", target)
			if err != nil {
				_ = client.Close()
				return
			}
			splice(ctx, client, remote)
		}()
	}
}

// splice copies both ways until the remote end or ctx is done. Failures have
// nobody to be reported to but the two ends, which see the connection close.
func splice(ctx context.Context, client, remote net.Conn) {
	closeBoth := func() { _, _ = client.Close(), remote.Close() }
	defer closeBoth()
	defer context.AfterFunc(ctx, closeBoth)()
	go func() {
		_, _ = io.Copy(remote, client)
		if half, ok := remote.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
	}()
	_, _ = io.Copy(client, remote)
}
