// Command proofmill-demo takes one issue through the real service, against a simulated GitHub.
//
// It is a program of its own so that no stand-in is linked into the product.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"proofmill/internal/sandbox"
)

const scripted = "scripted"

type options struct {
	Product string `required:"" type:"existingfile" help:"The proofmill binary."`
	Agent   string `default:"scripted" enum:"scripted,claude,codex,pi" help:"The agent. A real one needs its key, and spends money."`
	Stay    bool   `help:"Keep the dashboard open until Ctrl-C."`
}

func main() {
	sandbox.Init()
	var chosen options
	kong.Parse(&chosen)
	if err := demonstrate(chosen); err != nil {
		fmt.Fprintln(os.Stderr, "The demo failed:", err)
		os.Exit(1)
	}
}

func demonstrate(chosen options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	s := &stage{options: chosen}
	defer s.strike()
	if err := s.build(ctx); err != nil {
		return err
	}
	if err := s.journey(ctx); err != nil {
		return err
	}
	if !chosen.Stay {
		fmt.Println("\nTo look around the dashboard, run: make demo STAY=1")
		return nil
	}
	link, err := s.product("view", "--link").Output()
	if err != nil {
		return err
	}
	fmt.Printf("\nThe dashboard stays open until Ctrl-C:\n%s", link)
	<-ctx.Done()
	return nil
}
