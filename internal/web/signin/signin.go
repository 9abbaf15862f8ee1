// Package signin says who makes a request, and what they may see.
//
// Nobody is let in by default. A session proves only who someone is: what they
// may see is asked of their forge, with their own token, and an answer that
// cannot be had counts as no.
package signin

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/oauth2"

	"proofmill/forge"
	config "proofmill/internal/operator"
)

// sessionLength is the life of a GitHub user token.
const sessionLength = 8 * time.Hour

// ErrSignedOut means that the request proves nobody, or that the forge no longer takes their token.
var ErrSignedOut = errors.New("not signed in")

// Provider is a forge at which people sign in.
type Provider interface {
	// OAuth is nil where sign-in is not configured.
	OAuth() *oauth2.Config
	Settings() config.Forge
	Person(ctx context.Context, token string) (forge.User, error)
	Access(ctx context.Context, token string, repo forge.Repo) (forge.Access, error)
}

// Options is what a Door is made from. Every process of a fleet needs the same.
type Options struct {
	// Secret signs sessions, and must not be empty.
	Secret string
	// Token lets the operator in, and must not be empty.
	Token string
	// PublicURL may be empty; then a request's own host stands for it.
	PublicURL string
	// Providers are by the forge's name.
	Providers map[string]Provider
	// Endings may be nil; sign-outs are then known to this process alone.
	Endings Endings
}

// Door lets people in. It is safe for concurrent use.
type Door struct {
	options Options
	key     []byte
	box     cipher.AEAD
	// cookie differs between installations, since cookies do not tell the ports of one host apart.
	cookie  string
	answers *lru.Cache[question, answer]
}

// New makes no network call.
func New(options Options) *Door {
	if options.Endings == nil {
		options.Endings = &ownEndings{}
	}
	derive := func(purpose string) []byte {
		sum := sha256.Sum256([]byte(purpose + "\x00" + options.Secret))
		return sum[:]
	}
	// None of these calls fails with the right sizes.
	block, _ := aes.NewCipher(derive("seal"))
	box, _ := cipher.NewGCMWithRandomNonce(block)
	answers, _ := lru.New[question, answer](50_000)
	return &Door{options: options, key: derive("sign"), box: box, cookie: fmt.Sprintf("proofmill-%.4x", derive("name")), answers: answers}
}

// NewSecret returns a value for Options.Secret or Options.Token.
func NewSecret() string { return rand.Text() + rand.Text() }

// Link lets the operator in at a dashboard's address.
func Link(address, token string) string { return address + "/signin?token=" + token }

// Viewer is someone who was let in.
type Viewer struct {
	forge.User
	// Forge is where the viewer signed in; empty for the operator, who sees everything.
	Forge string
	token string
}

var operator = Viewer{User: forge.User{Login: "the operator"}}

type claims struct {
	jwt.RegisteredClaims
	User  forge.User `json:"user,omitzero"`
	Forge string     `json:"forge,omitempty"`
	// Sealed is the forge's token, or during sign-in the PKCE verifier. A JWT is signed, not hidden.
	Sealed []byte `json:"sealed,omitempty"`
	Next   string `json:"next,omitempty"`
}

// Viewer reads the request's bearer token, or else its session.
func (d *Door) Viewer(r *http.Request) (Viewer, error) {
	if token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok {
		if !d.isOperator(token) {
			return Viewer{}, ErrSignedOut
		}
		return operator, nil
	}
	session, token, err := d.read(r, d.cookie)
	if err == nil {
		err = d.checkNotEnded(r.Context(), session)
	}
	if err != nil {
		return Viewer{}, err
	}
	return Viewer{User: session.User, Forge: session.Forge, token: token}, nil
}

func (d *Door) isOperator(token string) bool {
	return token != "" && subtle.ConstantTimeCompare([]byte(token), []byte(d.options.Token)) == 1
}

// AdmitOperator starts the operator's session, if the token is theirs.
func (d *Door) AdmitOperator(w http.ResponseWriter, r *http.Request, token string) error {
	if !d.isOperator(token) {
		return ErrSignedOut
	}
	return d.write(w, r, d.cookie, d.claims(claims{User: operator.User}, "", time.Now().Add(sessionLength)))
}

func drop(w http.ResponseWriter, name string) {
	http.SetCookie(w, &http.Cookie{Name: name, Path: "/", MaxAge: -1, HttpOnly: true})
}

func (d *Door) claims(c claims, secret string, until time.Time) claims {
	c.ExpiresAt, c.Sealed = jwt.NewNumericDate(until), d.box.Seal(nil, nil, []byte(secret), nil)
	return c
}

// write makes the cookie's name the audience, so that one kind of cookie cannot stand in for another.
func (d *Door) write(w http.ResponseWriter, r *http.Request, name string, c claims) error {
	c.Audience = jwt.ClaimStrings{name}
	signed, err := jwt.NewWithClaims(jwt.SigningMethodHS256, c).SignedString(d.key)
	if err != nil {
		return err
	}
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: signed, Path: "/", Expires: c.ExpiresAt.Time,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(d.Address(r), "https:"),
	})
	return nil
}

func (d *Door) read(r *http.Request, name string) (c claims, secret string, err error) {
	cookie, err := r.Cookie(name)
	if err != nil {
		return claims{}, "", ErrSignedOut
	}
	_, err = jwt.ParseWithClaims(cookie.Value, &c, func(*jwt.Token) (any, error) { return d.key, nil },
		jwt.WithValidMethods([]string{"HS256"}), jwt.WithAudience(name), jwt.WithExpirationRequired())
	opened, sealErr := d.box.Open(nil, nil, c.Sealed, nil)
	if err != nil || sealErr != nil {
		return claims{}, "", ErrSignedOut
	}
	return c, string(opened), nil
}

// Address is where people reach this service.
func (d *Door) Address(r *http.Request) string {
	if d.options.PublicURL != "" {
		return d.options.PublicURL
	}
	return Origin(r)
}

// Origin is the address at which a request's browser reaches this service.
func Origin(r *http.Request) string {
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}
