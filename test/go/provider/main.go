// Command terraform-provider-notes is a small provider for tfwire's tests. See README.md.
package main

import (
	"context"
	"flag"
	"log"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"example.com/terraform-provider-notes/internal/provider"
)

func main() {
	debug := flag.Bool("debug", false, "wait for core to attach, as under a debugger")
	flag.Parse()

	server, err := provider.NewServer(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	var options []tf6server.ServeOpt
	if *debug {
		options = append(options, tf6server.WithManagedDebug())
	}
	err = tf6server.Serve(provider.Address, func() tfprotov6.ProviderServer { return server }, options...)
	if err != nil {
		log.Fatal(err)
	}
}
