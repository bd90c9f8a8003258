// Package folder is the resource notes_folder, on SDKv2.
package folder

import (
	"context"
	"errors"
	"log"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"example.com/terraform-provider-notes/internal/api"
	"example.com/terraform-provider-notes/internal/bugs"
)

// NewResource returns the resource. The provider's meta value must be an *api.Client.
func NewResource() *schema.Resource {
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name":        {Type: schema.TypeString, Required: true},
			"description": {Type: schema.TypeString, Optional: true},
		},
		CreateContext: createFolder,
		ReadContext:   readFolder,
		UpdateContext: updateFolder,
		DeleteContext: deleteFolder,
		Importer:      &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
	}
}

func folders(meta any) api.Collection[api.Folder] {
	return meta.(*api.Client).Folders
}

func folderOf(d *schema.ResourceData) api.Folder {
	return api.Folder{Name: d.Get("name").(string), Description: d.Get("description").(string)}
}

func createFolder(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	// Many providers on SDKv2 still use the standard logger, whose lines have no request id.
	log.Printf("[INFO] Creating the folder %s", d.Get("name"))
	folder, err := folders(meta).Create(ctx, folderOf(d))
	if err != nil {
		return diag.FromErr(err)
	}
	d.SetId(folder.ID)
	return nil
}

func readFolder(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	folder, err := folders(meta).Read(ctx, d.Id())
	if errors.Is(err, api.ErrNotFound) {
		d.SetId("")
		return nil
	}
	if err != nil {
		return diag.FromErr(err)
	}
	if bugs.PerpetualDiff.IsOn() {
		folder.Description = strings.ToUpper(folder.Description)
	}
	return diag.FromErr(errors.Join(d.Set("name", folder.Name), d.Set("description", folder.Description)))
}

func updateFolder(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	_, err := folders(meta).Update(ctx, d.Id(), folderOf(d))
	return diag.FromErr(err)
}

func deleteFolder(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	return diag.FromErr(folders(meta).Delete(ctx, d.Id()))
}
