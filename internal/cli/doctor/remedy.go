package doctor

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"strings"
	"syscall"
)

const scopeRemedy = "make a token with the scopes write:repository, write:issue, read:user and read:organization"

// Remedy says what to do about a call to a forge that failed. It is otherwise for a cause that it does not know.
func Remedy(err error, otherwise string) string {
	network, isNetwork := errors.AsType[net.Error](err)
	switch {
	case holds[x509.UnknownAuthorityError](err):
		return "this machine does not trust the certificate's issuer: add that to the system's certificates, or name its file in SSL_CERT_FILE, and start proofmill again"
	case holds[x509.HostnameError](err):
		return "the certificate is for another name: use that name in the address"
	case holds[x509.CertificateInvalidError](err):
		return "renew the server's certificate, or set this machine's clock"
	case holds[tls.RecordHeaderError](err), errors.Is(err, http.ErrSchemeMismatch):
		return "that port does not speak TLS: start the address with http://, or name the right port"
	case holds[*net.DNSError](err):
		return "the host's name is not known here: check its spelling, and this machine's DNS"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "nothing listens there: check the port, and that the forge is running"
	case errors.Is(err, context.DeadlineExceeded), isNetwork && network.Timeout():
		return "it did not answer in time: check that no firewall is in the way, and set HTTPS_PROXY if this machine needs a proxy"
	case strings.Contains(err.Error(), "required scope"): // Gitea's words
		return scopeRemedy
	}
	return otherwise
}

func holds[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}
