package folder_test

import (
	"fmt"
	"testing"

	// Many providers still use this library, from which terraform-plugin-testing was split off.
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/resource"

	"example.com/terraform-provider-notes/internal/acctest"
)

func folderBlock(description string) string {
	return fmt.Sprintf("resource \"notes_folder\" \"test\" {\n  name = \"Home\"\n  description = %q\n}\n", description)
}

func TestAccLifecycle(t *testing.T) {
	api := acctest.StartAPI(t)
	resource.Test(t, resource.TestCase{
		ProtoV6ProviderFactories: acctest.Factories,
		Steps: []resource.TestStep{
			{
				Config: api.Config(folderBlock("DIY")),
				Check:  resource.TestCheckResourceAttrSet("notes_folder.test", "id"),
			},
			{
				Config: api.Config(folderBlock("Repairs")),
				Check:  resource.TestCheckResourceAttr("notes_folder.test", "description", "Repairs"),
			},
		},
	})
}
