package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"example.com/terraform-provider-notes/internal/api"
	"example.com/terraform-provider-notes/internal/folder"
)

func newSDKProvider() *schema.Provider {
	return &schema.Provider{
		Schema: map[string]*schema.Schema{
			"endpoint": {Type: schema.TypeString, Required: true},
			"token":    {Type: schema.TypeString, Required: true, Sensitive: true},
		},
		ResourcesMap: map[string]*schema.Resource{"notes_folder": folder.NewResource()},
		ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			return api.NewClient(d.Get("endpoint").(string), d.Get("token").(string)), nil
		},
	}
}
