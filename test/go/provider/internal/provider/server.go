// Package provider joins a provider on terraform-plugin-framework and one on SDKv2 into one server.
package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-mux/tf5to6server"
	"github.com/hashicorp/terraform-plugin-mux/tf6muxserver"

	"example.com/terraform-provider-notes/internal/bugs"
)

// Address is the provider's source address. It is in no registry.
const Address = "example.com/tfwire/notes"

// NewServer returns a server of protocol 6 with the resources of both providers.
func NewServer(ctx context.Context) (tfprotov6.ProviderServer, error) {
	if bugs.PanicAtStart.IsOn() {
		panic("the table of regions is empty")
	}
	upgraded, err := tf5to6server.UpgradeServer(ctx, newSDKProvider().GRPCProvider)
	if err != nil {
		return nil, err
	}
	mux, err := tf6muxserver.NewMuxServer(ctx,
		providerserver.NewProtocol6(frameworkProvider{}),
		func() tfprotov6.ProviderServer { return upgraded },
	)
	if err != nil {
		return nil, err
	}
	return mux.ProviderServer(), nil
}
