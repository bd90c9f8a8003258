// Package acctest holds what the acceptance tests share. It imports neither test library: each defines the flag
// -sweep, so they cannot be in one binary.
package acctest

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"example.com/terraform-provider-notes/internal/api"
	"example.com/terraform-provider-notes/internal/provider"
)

// token is a secret, which tfwire must mask in the logged HTTP requests.
const token = "tok-5f1c9a7e3b2d4c68"

// Factories has the test library run the provider within the test's process.
var Factories = map[string]func() (tfprotov6.ProviderServer, error){
	"notes": func() (tfprotov6.ProviderServer, error) { return provider.NewServer(context.Background()) },
}

// API is a server that one test has to itself.
type API struct {
	url string
}

// StartAPI serves the API on loopback until the test ends. The test fails if it leaves objects behind.
func StartAPI(t *testing.T) API {
	t.Helper()
	objects := api.NewServer(token)
	server := httptest.NewServer(behindGate(objects))
	t.Cleanup(func() {
		server.Close()
		if count := objects.Count(); count > 0 {
			t.Errorf("%d objects were not destroyed", count)
		}
	})
	return API{url: server.URL}
}

// behindGate holds each request while the file that NOTES_API_GATE names exists, so that a call can be seen in flight.
func behindGate(next http.Handler) http.HandlerFunc {
	isClosed := func() bool {
		_, err := os.Stat(os.Getenv("NOTES_API_GATE"))
		return err == nil
	}
	return func(w http.ResponseWriter, r *http.Request) {
		for isClosed() {
			time.Sleep(20 * time.Millisecond)
		}
		next.ServeHTTP(w, r)
	}
}

// Config returns the given blocks, after a provider block that points at this server.
func (a API) Config(blocks string) string {
	return fmt.Sprintf("provider \"notes\" {\n  endpoint = %q\n  token = %q\n}\n%s", a.url, token, blocks)
}
