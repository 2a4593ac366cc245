package web

import (
	"net/http"
	"strconv"
)

// An answer is a whole response, made before any of it is sent.
type answer struct {
	code        int
	contentType string
	body        []byte
}

func failure(err error) answer {
	return answer{http.StatusInternalServerError, "text/plain; charset=utf-8", []byte(err.Error())}
}

func (a answer) send(w http.ResponseWriter) {
	a.writeHeader(w)
	_, _ = w.Write(a.body) // a client that has left cannot be told
}

func (a answer) writeHeader(w http.ResponseWriter) {
	w.Header().Set("Content-Type", a.contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(a.body))) // by which a reader that is cut off knows it
	w.WriteHeader(a.code)
}
