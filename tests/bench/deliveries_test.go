//go:build bench

package bench_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"

	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

const (
	connections   = 64
	deliveryCount = 10000
)

const probotApp = `import { createServer } from "node:http";
import { Probot, createNodeMiddleware } from "probot";
const { SECRET, KEY, API, PORT } = process.env;
const probot = new Probot({ appId: 1, privateKey: KEY, secret: SECRET, baseUrl: API, logLevel: "fatal" });
const middleware = await createNodeMiddleware((app) => app.on("issue_comment", async () => {}), { probot, webhooksPath: "/webhook/github" });
createServer((request, response) => request.method === "GET" ? response.end() : middleware(request, response)).listen(PORT, "127.0.0.1");
`

// receiver is a process that takes deliveries.
type receiver struct {
	url string
	pid int
}

type load struct{ cpuMicros, peak, perSecond float64 }

func deliveries(b *testing.B, t *table) {
	w := newWorld(b, "")
	ignored, relevant := samples(b, w)
	probotDir := harness.Dir(b)
	must(b, standin.Files{"app.mjs": probotApp}.Write(probotDir))
	if out, err := exec.Command("npm", "install", "--prefix", probotDir, "--ignore-scripts", "--no-audit", "probot@14").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	both := func(oneIn int) (ours, theirs load) {
		bodies := make([][]byte, deliveryCount)
		for i := range bodies {
			bodies[i] = ignored
			if i%oneIn == 0 {
				bodies[i] = relevant(i)
			}
		}
		service := harness.NewService(b, w.config)
		service.Start()
		ours = send(b, receiver{service.URL, service.Pid()}, w.github.Secret, bodies)
		service.Kill()
		probot, stop := startProbot(b, probotDir, w.github)
		defer stop()
		return ours, send(b, probot, w.github.Secret, bodies)
	}
	var cpu, peak, rate []pair
	for range 5 {
		ours, theirs := both(10)
		cpu, peak = append(cpu, pair{ours.cpuMicros, theirs.cpuMicros, "µs"}), append(peak, pair{ours.peak, theirs.peak, "MiB"})
		ours, theirs = both(1)
		rate = append(rate, pair{ours.perSecond, theirs.perSecond, "a second"})
	}
	t.atMost("Deliveries, one in ten stored: CPU each, beside Probot", middle(cpu), 0.5)
	t.atMost("The same: peak memory", middle(peak), 0.6)
	t.atLeast("Deliveries, all stored: rate over 64 connections, beside Probot", middle(rate), 1)
}

// samples takes a comment's delivery from the simulator: as it is, and as a new comment on one of many labelled issues.
func samples(b *testing.B, w *world) (ignored []byte, relevant func(int) []byte) {
	repo := w.repo("bench/intake")
	number := repo.OpenIssue("author", "A title", string(bytes.Repeat([]byte("Some words. "), 100)))
	w.github.Flush()
	w.github.DeliverTo(w.github.URL)
	w.github.Disturb(func(delivery githubsim.Delivery) githubsim.Fate {
		ignored = delivery.Payload
		return githubsim.Fate{Drop: true}
	})
	repo.Comment("author", number, "An ordinary comment.")
	w.github.Flush()
	var payload map[string]any
	must(b, json.Unmarshal(ignored, &payload))
	issue, comment := payload["issue"].(map[string]any), payload["comment"].(map[string]any)
	return ignored, func(i int) []byte {
		issue["labels"], issue["number"], comment["id"] = []any{map[string]any{"name": "proofmill"}}, 1000+i%500, 1e6+i
		body, err := json.Marshal(payload)
		must(b, err)
		return body
	}
}

func startProbot(b *testing.B, dir string, github *githubsim.Sim) (receiver, func()) {
	port := fmt.Sprint(harness.FreePort(b))
	cmd := exec.Command("node", "app.mjs")
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	cmd.Env = []string{"NODE_ENV=production", "SECRET=" + github.Secret, "KEY=" + github.Forge().PrivateKey, "API=" + github.Forge().APIURL, "PORT=" + port}
	must(b, cmd.Start())
	url := "http://127.0.0.1:" + port
	harness.Until(b, "Probot listens", func() bool { return harness.Answers(url) })
	return receiver{url, cmd.Process.Pid}, func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
}

func send(b *testing.B, to receiver, secret string, bodies [][]byte) load {
	signatures := make([]string, len(bodies))
	for i, body := range bodies {
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write(body)
		signatures[i] = fmt.Sprintf("sha256=%x", mac.Sum(nil))
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}}
	var next atomic.Int64
	var senders sync.WaitGroup
	before, _ := usage(b, to.pid)
	took := seconds(func() {
		for range connections {
			senders.Go(func() {
				for i := next.Add(1) - 1; i < int64(len(bodies)); i = next.Add(1) - 1 {
					post(b, client, to.url, bodies[i], signatures[i])
				}
			})
		}
		senders.Wait()
	})
	after, peak := usage(b, to.pid)
	return load{(after - before) * 1e6 / float64(len(bodies)), peak, float64(len(bodies)) / took}
}

func post(b *testing.B, client *http.Client, url string, body []byte, signature string) {
	request, _ := http.NewRequest(http.MethodPost, url+"/webhook/github", bytes.NewReader(body))
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "X-Github-Event": {"issue_comment"}, "X-Github-Delivery": {rand.Text()}, "X-Hub-Signature-256": {signature},
	}
	answer, err := client.Do(request)
	if err != nil {
		b.Error(err)
		return
	}
	defer answer.Body.Close()
	if text, _ := io.ReadAll(answer.Body); answer.StatusCode/100 != 2 {
		b.Errorf("%s: %s", answer.Status, text)
	}
}
