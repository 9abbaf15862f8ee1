package server

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/internal/cli/terminal"
	"proofmill/internal/web/dashboard"
	"proofmill/internal/web/live"
	"proofmill/internal/web/signin"
)

type View struct {
	ID string `arg:"" optional:"" name:"run" help:"The run to open, or the start of its id. Default: the list."`
	app.Installation
	Listen string `placeholder:"ADDR" help:"The address to listen on. Default: a free port on loopback. With --link, where the service listens."`
	Link   bool   `help:"Serve nothing: print the operator's link to the dashboard of a running service."`
	NoOpen bool   `help:"Do not open a browser."`
	cli.JSONFlag
}

func (View) Help() string {
	return cli.Example("proofmill view", "proofmill view --link --config config.yml --data /var/lib/proofmill")
}

func (c View) Run(ctx context.Context) error {
	s, err := c.Open(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	if c.Link {
		access, err := sharedAccess(ctx, s)
		if err == nil {
			_, err = c.announce(ctx, s, access, cmp.Or(c.Listen, os.Getenv("PROOFMILL_LISTEN"), "127.0.0.1:8080"))
		}
		return err
	}
	listener, err := net.Listen("tcp", cmp.Or(c.Listen, "127.0.0.1:0"))
	if err != nil {
		return cli.Usage(err)
	}
	defer listener.Close()
	// The link shows in a browser's arguments, so it has a token of its own, which ends with this process.
	access := signin.Options{Secret: signin.NewSecret(), Token: signin.NewSecret()}
	link, err := c.announce(ctx, s, access, listener.Addr().String())
	if err != nil {
		return err
	}
	if !c.NoOpen && terminal.Is(os.Stdout) {
		go openBrowser(link)
	}
	s.Log = slog.New(slog.NewTextHandler(os.Stderr, nil))
	return serveHTTP(ctx, listener, newDashboard(s, access, live.New(ctx, nil)), func() error { return nil })
}

func (c View) announce(ctx context.Context, s *app.App, access signin.Options, listen string) (link string, err error) {
	link = operatorLink(access, listen)
	if c.ID != "" {
		r, err := s.Find(ctx, c.ID)
		if err != nil {
			return "", err
		}
		link += "&next=/runs/" + r.ID
	}
	if c.JSON {
		return link, cli.PrintJSON(map[string]string{"link": link, "token": access.Token})
	}
	_, err = fmt.Println(link)
	return link, err
}

// openBrowser may fail: the link has been printed.
func openBrowser(link string) {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	_ = exec.Command(opener, link).Run()
}

// sharedAccess is the same for every process on one database.
func sharedAccess(ctx context.Context, s *app.App) (signin.Options, error) {
	secret, err := s.Store.Settings.Value(ctx, "session-secret", []byte(signin.NewSecret()))
	if err != nil {
		return signin.Options{}, err
	}
	token, err := s.Store.Settings.Value(ctx, "operator-token", []byte(signin.NewSecret()))
	return signin.Options{
		Secret: string(secret), Token: string(token), PublicURL: s.Config.PublicURL, Providers: map[string]signin.Provider{}, Endings: s.Store.Settings,
	}, err
}

func newDashboard(s *app.App, access signin.Options, hub *live.Hub) http.Handler {
	pages := dashboard.Dashboard{Store: s.Store, Door: signin.New(access), Hub: hub, Runner: s.Runner, Key: s.Tools.Signer.Public(), Log: s.Log, Flags: s.LocatingFlags()}
	return pages.Handler()
}

func operatorLink(access signin.Options, listen string) string {
	return signin.Link(cmp.Or(access.PublicURL, reachable(listen)), access.Token)
}

// reachable turns an address to listen on into one for a browser on this machine.
func reachable(listen string) string {
	if host, port, err := net.SplitHostPort(listen); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		listen = "127.0.0.1:" + port
	}
	return "http://" + listen
}
