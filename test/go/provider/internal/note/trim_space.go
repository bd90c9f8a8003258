package note

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// trimSpace is the plan modifier of bugs.InvalidPlan. Core does not allow a plan to change a configured value.
type trimSpace struct{}

func (trimSpace) Description(context.Context) string {
	return "Removes the white space around the value."
}

func (m trimSpace) MarkdownDescription(ctx context.Context) string {
	return m.Description(ctx)
}

func (trimSpace) PlanModifyString(_ context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	if req.PlanValue.IsNull() || req.PlanValue.IsUnknown() {
		return
	}
	resp.PlanValue = types.StringValue(strings.TrimSpace(req.PlanValue.ValueString()))
}
