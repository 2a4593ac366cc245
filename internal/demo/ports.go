package main

import (
	"fmt"
	"net"
	"os"
)

// vacant returns the address that a server would get at the endpoint, if it can listen there.
func vacant(endpoint string) (string, error) {
	listener, err := net.Listen("tcp", endpoint)
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// pageEndpoint falls back to any free port unless one was asked for, since people find the page by the printed address.
func pageEndpoint() (string, error) {
	if chosen := os.Getenv("STATUS_ENDPOINT"); chosen != "" {
		address, err := vacant(chosen)
		if err != nil {
			return "", fmt.Errorf("cannot serve the status page: %w\nChoose another address, or none: make run STATUS_ENDPOINT=127.0.0.1:9100", err)
		}
		return address, nil
	}
	if usual, err := vacant("127.0.0.1:9099"); err == nil {
		return usual, nil
	}
	return vacant("127.0.0.1:0")
}
