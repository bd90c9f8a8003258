// Command notes-api serves the API on a free loopback port, and prints its URL.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"

	"example.com/terraform-provider-notes/internal/api"
)

func main() {
	token := flag.String("token", "", "the token that clients must send")
	flag.Parse()

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s\n", listener.Addr())
	log.Fatal(http.Serve(listener, api.NewServer(*token)))
}
