package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
)

// object is a note or a folder. The server stores whatever members it is sent.
type object map[string]any

// Server is the API. It keeps its objects in memory.
type Server struct {
	token  string
	routes *http.ServeMux

	mutex   sync.Mutex
	objects map[string]object // by URL path
	lastID  int
}

// NewServer returns an empty server that accepts only the given bearer token.
func NewServer(token string) *Server {
	s := &Server{token: token, routes: http.NewServeMux(), objects: map[string]object{}}
	s.routes.HandleFunc("POST /v1/{collection}", s.create)
	s.routes.HandleFunc("GET /v1/{collection}/{id}", s.ifFound(s.read))
	s.routes.HandleFunc("PUT /v1/{collection}/{id}", s.ifFound(s.update))
	s.routes.HandleFunc("DELETE /v1/{collection}/{id}", s.ifFound(s.delete))
	return s
}

// ServeHTTP answers one request at a time.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "Bearer "+s.token {
		http.Error(w, "the token is wrong", http.StatusUnauthorized)
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.routes.ServeHTTP(w, r)
}

// Count returns the number of stored objects.
func (s *Server) Count() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return len(s.objects)
}

func (s *Server) ifFound(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if _, found := s.objects[r.URL.Path]; !found {
			http.NotFound(w, r)
			return
		}
		next(w, r)
	}
}

func (s *Server) create(w http.ResponseWriter, r *http.Request) {
	s.lastID++
	s.store(w, r, fmt.Sprintf("%s-%d", r.PathValue("collection"), s.lastID), http.StatusCreated)
}

func (s *Server) read(w http.ResponseWriter, r *http.Request) {
	respond(w, http.StatusOK, s.objects[r.URL.Path])
}

func (s *Server) update(w http.ResponseWriter, r *http.Request) {
	s.store(w, r, r.PathValue("id"), http.StatusOK)
}

func (s *Server) delete(w http.ResponseWriter, r *http.Request) {
	delete(s.objects, r.URL.Path)
	w.WriteHeader(http.StatusNoContent)
}

// store saves the request's body under id, and answers with the saved object.
func (s *Server) store(w http.ResponseWriter, r *http.Request, id string, status int) {
	var sent object
	if err := json.NewDecoder(r.Body).Decode(&sent); err != nil || sent == nil {
		http.Error(w, "the body is not a JSON object", http.StatusBadRequest)
		return
	}
	sent["id"] = id
	s.objects["/v1/"+r.PathValue("collection")+"/"+id] = sent
	respond(w, status, sent)
}

func respond(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// This fails only if the client has gone, and then nobody is left to tell.
	_ = json.NewEncoder(w).Encode(body)
}
