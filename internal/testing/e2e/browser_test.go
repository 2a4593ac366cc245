package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A browser is headless Chromium driven over WebDriver.
type browser struct {
	t   *testing.T
	url string // of the session
}

// The screens.
const (
	phoneWidth = "360"
	phone      = `{"width": ` + phoneWidth + `, "height": 740}`
	laptop     = `{"width": 1280, "height": 720, "touch": false, "mobile": false}`
)

func startBrowser(t *testing.T, screen string) *browser {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	require.NoError(t, err, "install Debian's chromium and chromium-driver")
	port, home := freePort(), t.TempDir()
	start(t, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}, "chromedriver", "--port="+port)
	b := &browser{t: t, url: "http://127.0.0.1:" + port}
	kafkatest.Await(t, func(ctx context.Context) error {
		_, err := kafkatest.Get(ctx, b.url+"/status")
		return err
	})

	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--disable-dev-shm-usage", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Geteuid() == 0 { // as root it does not start otherwise
		flags = append(flags, "--no-sandbox")
	}
	args, err := json.Marshal(flags)
	require.NoError(t, err)
	var session struct{ SessionID string }
	require.NoError(t, json.Unmarshal(b.send(http.MethodPost, "/session", `{"capabilities": {"alwaysMatch": {"goog:chromeOptions": {
		"binary": `+quote(chromium)+`, "args": `+string(args)+`, "mobileEmulation": {"deviceMetrics": `+screen+`}
	}}}}`), &session))
	b.url += "/session/" + session.SessionID
	t.Cleanup(func() { b.send(http.MethodDelete, "", "") })
	return b
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always can be
	return string(quoted)
}

// send fails the test on any error, one of which is a dialog that a script has opened.
func (b *browser) send(method, path, body string) json.RawMessage {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), kafkatest.Patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, b.url+path, strings.NewReader(body))
	require.NoError(b.t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(b.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(b.t, err)
	require.Equal(b.t, http.StatusOK, response.StatusCode, "%s: %s", path, text)
	var answer struct{ Value json.RawMessage }
	require.NoError(b.t, json.Unmarshal(text, &answer))
	return answer.Value
}

func (b *browser) open(url string) {
	b.t.Helper()
	b.send(http.MethodPost, "/url", `{"url": `+quote(url)+`}`)
}

// eval returns a JavaScript expression's value as a string.
func (b *browser) eval(expression string) (value string) {
	b.t.Helper()
	require.NoError(b.t, json.Unmarshal(b.send(http.MethodPost, "/execute/sync", `{"args": [], "script": `+quote("return String("+expression+")")+`}`), &value))
	return value
}

func (b *browser) await(expression, want string) {
	b.t.Helper()
	kafkatest.Await(b.t, func(context.Context) error {
		if have := b.eval(expression); have != want {
			return fmt.Errorf("%s is %q, not %q", expression, have, want)
		}
		return nil
	})
}

// awaitText waits for words that a reader can see.
func (b *browser) awaitText(words string) {
	b.t.Helper()
	b.await("document.body.innerText.includes("+quote(words)+") || document.body.innerText", "true")
}

// press types into the element that a selector finds.
func (b *browser) press(selector, keys string) {
	b.t.Helper()
	var element map[string]string
	require.NoError(b.t, json.Unmarshal(b.send(http.MethodPost, "/element", `{"using": "css selector", "value": `+quote(selector)+`}`), &element))
	require.Len(b.t, element, 1)
	for _, id := range element {
		b.send(http.MethodPost, "/element/"+id+"/value", `{"text": `+quote(keys)+`}`)
	}
}

// complaints empties the console, which has script errors, failed requests and all that the page's policy refused.
func (b *browser) complaints() (lines []struct{ Message string }) {
	b.t.Helper()
	require.NoError(b.t, json.Unmarshal(b.send(http.MethodPost, "/se/log", `{"type": "browser"}`), &lines))
	return lines
}

// WebDriver's codes for keys.
const tab, enter, control, arrowLeft, arrowRight = "\ue004", "\ue007", "\ue009", "\ue012", "\ue014"

// key strikes a key wherever the focus is.
func (b *browser) key(key string) {
	b.t.Helper()
	b.send(http.MethodPost, "/actions", `{"actions": [{"type": "key", "id": "keyboard", "actions": [
		{"type": "keyDown", "value": `+quote(key)+`}, {"type": "keyUp", "value": `+quote(key)+`}]}]}`)
}

// mouse goes to the middle of what a selector finds, and then does the given actions.
func (b *browser) mouse(selector string, actions ...string) {
	b.t.Helper()
	b.point("mouse", selector, actions...)
}

func (b *browser) point(device, selector string, actions ...string) {
	b.t.Helper()
	element := b.send(http.MethodPost, "/element", `{"using": "css selector", "value": `+quote(selector)+`}`)
	b.send(http.MethodPost, "/actions", `{"actions": [{"type": "pointer", "id": "`+device+`", "parameters": {"pointerType": "`+device+`"}, "actions": [
		{"type": "pointerMove", "duration": 0, "x": 0, "y": 0, "origin": `+string(element)+`}, `+strings.Join(actions, ", ")+`]}]}`)
}

// touch taps the middle of what a selector finds.
func (b *browser) touch(selector string) {
	b.t.Helper()
	b.point("touch", selector, buttonDown, buttonUp)
}

const buttonDown, buttonUp = `{"type": "pointerDown", "button": 0}`, `{"type": "pointerUp", "button": 0}`

func pause(milliseconds int) string {
	return fmt.Sprintf(`{"type": "pause", "duration": %d}`, milliseconds)
}
