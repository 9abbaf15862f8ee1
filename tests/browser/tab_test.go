//go:build integration

// Package browser_test drives the real binary's pages in a real Chromium.
//
// With PROOFMILL_TEST_SCREENSHOTS=DIR it also saves a picture of each page that it looks at.
package browser_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

// tab is a browser of its own, with no cookies at first.
type tab struct {
	*testing.T
	ctx context.Context
}

// newTab fails the test on a script's error, and on anything that the content security policy had to stop.
func newTab(t *testing.T) tab {
	t.Helper()
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]), chromedp.ExecPath(testenv.Need(t, "chromium")),
		chromedp.DisableGPU, chromedp.WindowSize(1200, 800), chromedp.WSURLReadTimeout(2*time.Minute), chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"))
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, end := chromedp.NewExecAllocator(ctx, options...)
	ctx, _ = chromedp.NewContext(ctx)
	messages, heard := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(heard)
		for message, err := range messages {
			if err == nil && (message.Type == chromedp.ConsoleException || strings.Contains(message.Text, "Content Security Policy")) {
				t.Errorf("the console says: %s", message.Text)
			}
		}
	}()
	b := tab{t, ctx}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the page at %s says:\n%s", b.read("location.href"), b.text())
		}
		end()
		stop()
		<-heard
	})
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	harness.Must(b, chromedp.Do(b.ctx, steps...))
}

func (b tab) open(address string) {
	b.Helper()
	b.do(chromedp.Navigate(address))
}

// read gives "" while one page makes way for the next.
func (b tab) read(expression string) string {
	value, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	return value
}

func (b tab) text() string { return b.read("document.body.innerText") }

func (b tab) until(expression string) {
	b.Helper()
	harness.Until(b, expression, func() bool { return b.read("document.readyState === 'complete' && Boolean("+expression+")") == "true" })
}

func find(selector string) string { return fmt.Sprintf("document.querySelector(%q)", selector) }

func (b tab) sees(texts ...string) {
	b.Helper()
	for _, text := range texts {
		b.until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
	}
}

func (b tab) misses(texts ...string) {
	b.Helper()
	for _, text := range texts {
		if page := b.text(); page == "" || strings.Contains(page, text) {
			b.Errorf("the page is empty, or shows %q", text)
		}
	}
}

// click finds and clicks in one turn of the page's script, since live regions are replaced at any time.
func (b tab) click(selector string) {
	b.Helper()
	b.until(find(selector))
	b.read(find(selector) + ".dispatchEvent(new MouseEvent('click', {bubbles: true, cancelable: true}))")
}

func (b tab) fill(name, value string) {
	b.Helper()
	field := find("[name=" + name + "]")
	b.until(field)
	b.read(fmt.Sprintf("%s.value = %q", field, value))
}

// look fails if the page is wider than the screen, in light, in dark or on a phone.
func (b tab) look(name string) {
	b.Helper()
	for _, view := range []struct {
		name, scheme string
		width        int64
	}{{"phone", "light", 360}, {"dark", "dark", 1200}, {"light", "light", 1200}} {
		b.do(chromedp.EmulateViewport(view.width, 640))
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}},
		})
		harness.Must(b, err)
		if b.read("document.documentElement.scrollWidth > innerWidth") == "true" {
			b.Errorf("%s scrolls sideways at a width of %d", name, view.width)
		}
		if dir := os.Getenv("PROOFMILL_TEST_SCREENSHOTS"); dir != "" {
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			harness.Must(b, err)
			harness.Must(b, os.WriteFile(filepath.Join(dir, name+"-"+view.name+".png"), picture, 0o644))
		}
	}
}

func (b tab) forget() {
	b.Helper()
	_, err := chromedp.Call(b.ctx, network.ClearBrowserCookies, cdp.Empty{})
	harness.Must(b, err)
}
