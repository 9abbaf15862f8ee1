package browser

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Script starts Chromium for Visit, or exits with 127 if there is none.
// The sandbox confines it, and leaves it no way to make a sandbox of its own.
const Script = `browser=$(command -v chromium || command -v chromium-browser || command -v google-chrome) || exit 127
exec "$browser" --headless --no-sandbox --disable-gpu --disable-dev-shm-usage --disable-background-networking --no-proxy-server \
	--no-first-run --window-size=1280,800 --user-data-dir="$HOME/chromium" --remote-debugging-pipe 3<&0 4>&1 </dev/null >/dev/null 2>&1`

const (
	maxMessage  = 32 << 20
	maxProblems = 50
	// settle gives scripts that run after loading a moment to fail.
	settle = `new Promise(done => { const wait = () => setTimeout(done, 500); document.readyState === "complete" ? wait() : addEventListener("load", wait) })`
)

// Page is what was seen at one address.
type Page struct {
	URL        string
	Screenshot []byte
	// Problems are failures to load, uncaught exceptions and errors on the console.
	Problems []string
}

type driver struct {
	to      io.Writer
	from    *bufio.Scanner
	calls   int
	session string
	page    *Page
}

// Visit opens each address in the Chromium behind a pair of streams, and then closes it.
func Visit(to io.Writer, from io.Reader, urls []string) (pages []Page, err error) {
	d := &driver{to: to, from: bufio.NewScanner(from)}
	d.from.Buffer(nil, maxMessage)
	d.from.Split(func(data []byte, _ bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, 0); end >= 0 {
			return end + 1, data[:end], nil
		}
		return 0, nil, nil
	})
	for _, url := range urls {
		d.page, d.session = &Page{URL: url}, ""
		if err := d.visit(); err != nil {
			return pages, fmt.Errorf("%s: %w", url, err)
		}
		pages = append(pages, *d.page)
	}
	d.session = ""
	_, _ = d.call("Browser.close", nil) // it may be gone before it answers
	return pages, nil
}

func (d *driver) visit() error {
	target, err := d.call("Target.createTarget", map[string]any{"url": "about:blank"})
	if err != nil {
		return err
	}
	attached, err := d.call("Target.attachToTarget", map[string]any{"targetId": target.TargetID, "flatten": true})
	if err != nil {
		return err
	}
	d.session = attached.SessionID
	for _, method := range []string{"Runtime.enable", "Log.enable"} {
		if _, err := d.call(method, nil); err != nil {
			return err
		}
	}
	loaded, err := d.call("Page.navigate", map[string]any{"url": d.page.URL})
	if err != nil {
		return err
	}
	d.problem(loaded.ErrorText)
	_, _ = d.call("Runtime.evaluate", map[string]any{"expression": settle, "awaitPromise": true}) // a page that redirects cuts it short
	shot, err := d.call("Page.captureScreenshot", nil)
	d.page.Screenshot = shot.Data
	return err
}

type result struct {
	TargetID, SessionID, ErrorText string
	Data                           []byte
}

type message struct {
	ID        int
	SessionID string
	Method    string
	Result    result
	Error     *struct{ Message string }
	Params    struct {
		Type             string
		Args             []remote
		Entry            struct{ Level, Text, URL string }
		ExceptionDetails struct {
			Text      string
			Exception remote
		}
	}
}

type remote struct {
	Value       any
	Description string
}

func (r remote) String() string {
	if r.Value != nil {
		return fmt.Sprint(r.Value)
	}
	line, _, _ := strings.Cut(r.Description, "\n")
	return line
}

func (d *driver) call(method string, params map[string]any) (result, error) {
	d.calls++
	request, err := json.Marshal(struct {
		ID        int            `json:"id"`
		Method    string         `json:"method"`
		Params    map[string]any `json:"params,omitempty"`
		SessionID string         `json:"sessionId,omitempty"`
	}{d.calls, method, params, d.session})
	if err == nil {
		_, err = d.to.Write(append(request, 0))
	}
	for err == nil && d.from.Scan() {
		var received message
		_ = json.Unmarshal(d.from.Bytes(), &received) // events that are of no use here have other shapes
		switch {
		case received.ID == d.calls && received.Error != nil:
			return result{}, errors.New(received.Error.Message)
		case received.ID == d.calls:
			return received.Result, nil
		case received.SessionID == d.session:
			d.observe(received)
		}
	}
	return result{}, errors.Join(errors.New("the browser stopped answering"), err, d.from.Err())
}

func (d *driver) observe(event message) {
	switch params := event.Params; {
	case event.Method == "Runtime.exceptionThrown":
		d.problem(params.ExceptionDetails.Text + " " + params.ExceptionDetails.Exception.String())
	case event.Method == "Runtime.consoleAPICalled" && (params.Type == "error" || params.Type == "assert"):
		d.problem("console.error: " + strings.Trim(fmt.Sprint(params.Args), "[]"))
	case event.Method == "Log.entryAdded" && params.Entry.Level == "error" && !strings.HasSuffix(params.Entry.URL, "/favicon.ico"):
		d.problem(params.Entry.Text + " " + params.Entry.URL)
	}
}

func (d *driver) problem(text string) {
	text = strings.TrimSpace(text)
	if text != "" && len(d.page.Problems) < maxProblems && !slices.Contains(d.page.Problems, text) {
		d.page.Problems = append(d.page.Problems, text)
	}
}
