package note_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"example.com/terraform-provider-notes/internal/acctest"
)

func noteBlock(title, body string) string {
	return fmt.Sprintf("resource \"notes_note\" \"test\" {\n  title = %q\n  body = %q\n}\n", title, body)
}

// The package folder has a test of the same name, as the packages of large providers can.
func TestAccLifecycle(t *testing.T) {
	api := acctest.StartAPI(t)
	resource.ParallelTest(t, resource.TestCase{
		ProtoV6ProviderFactories: acctest.Factories,
		Steps: []resource.TestStep{
			{
				Config: api.Config(noteBlock("TODO", "milk")),
				Check:  resource.TestCheckResourceAttrSet("notes_note.test", "id"),
			},
			{
				Config: api.Config(noteBlock("Weekly Shopping", "milk")),
				Check:  resource.TestCheckResourceAttr("notes_note.test", "title", "Weekly Shopping"),
			},
			{
				ResourceName:      "notes_note.test",
				ImportState:       true,
				ImportStateVerify: true,
			},
		},
	})
}

func TestAccNote_body(t *testing.T) {
	t.Parallel()
	for name, body := range map[string]string{"one line": "eggs", "two lines": "flour\nsugar\n"} {
		t.Run(name, func(t *testing.T) {
			api := acctest.StartAPI(t)
			resource.ParallelTest(t, resource.TestCase{
				ProtoV6ProviderFactories: acctest.Factories,
				Steps: []resource.TestStep{{
					Config: api.Config(noteBlock("Recipe", body)),
					Check:  resource.TestCheckResourceAttr("notes_note.test", "body", body),
				}},
			})
		})
	}
}

func TestAccNote_many(t *testing.T) {
	api := acctest.StartAPI(t)
	resource.Test(t, resource.TestCase{
		ProtoV6ProviderFactories: acctest.Factories,
		Steps: []resource.TestStep{{
			Config: api.Config(`
resource "notes_note" "many" {
  count = 5
  title = "Note ${count.index}"
}
`),
			Check: resource.TestCheckResourceAttr("notes_note.many.4", "title", "Note 4"),
		}},
	})
}
