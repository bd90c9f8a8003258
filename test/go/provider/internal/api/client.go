// Package api is a REST API of notes and folders: its server, and the provider's client.
package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/logging"
)

// ErrNotFound means that the object does not exist.
var ErrNotFound = errors.New("not found")

// Note is an object of /v1/notes.
type Note struct {
	ID    string  `json:"id,omitempty"`
	Title string  `json:"title"`
	Body  *string `json:"body,omitempty"`
}

// Folder is an object of /v1/folders.
type Folder struct {
	ID          string `json:"id,omitempty"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// Client reaches the API. Each exchange is written to the provider's log.
type Client struct {
	Notes   Collection[Note]
	Folders Collection[Folder]
}

// NewClient returns a client of the server at the URL endpoint.
func NewClient(endpoint, token string) *Client {
	client := &http.Client{Transport: logging.NewLoggingHTTPTransport(http.DefaultTransport)}
	return &Client{
		Notes:   Collection[Note]{client, endpoint + "/v1/notes", token},
		Folders: Collection[Folder]{client, endpoint + "/v1/folders", token},
	}
}

// Collection reaches the objects of one kind.
type Collection[T any] struct {
	client *http.Client
	url    string
	token  string
}

// Create stores a new object, and returns it with its ID.
func (c Collection[T]) Create(ctx context.Context, object T) (T, error) {
	return c.send(ctx, http.MethodPost, c.url, &object)
}

// Read returns an object, or ErrNotFound.
func (c Collection[T]) Read(ctx context.Context, id string) (T, error) {
	return c.send(ctx, http.MethodGet, c.url+"/"+id, nil)
}

// Update replaces an object, and returns it as it was stored.
func (c Collection[T]) Update(ctx context.Context, id string, object T) (T, error) {
	return c.send(ctx, http.MethodPut, c.url+"/"+id, &object)
}

// Delete removes an object. It is no error if the object is already gone.
func (c Collection[T]) Delete(ctx context.Context, id string) error {
	_, err := c.send(ctx, http.MethodDelete, c.url+"/"+id, nil)
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

func (c Collection[T]) send(ctx context.Context, method, url string, object *T) (T, error) {
	var answer T
	var body bytes.Buffer
	if object != nil {
		if err := json.NewEncoder(&body).Encode(object); err != nil {
			return answer, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, url, &body)
	if err != nil {
		return answer, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := c.client.Do(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()

	switch response.StatusCode {
	case http.StatusOK, http.StatusCreated:
		err = json.NewDecoder(response.Body).Decode(&answer)
	case http.StatusNoContent:
	case http.StatusNotFound:
		err = ErrNotFound
	default:
		reason, _ := io.ReadAll(response.Body)
		err = fmt.Errorf("%s %s: %s: %s", method, url, response.Status, bytes.TrimSpace(reason))
	}
	return answer, err
}
