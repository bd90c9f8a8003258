// Package note is the resource notes_note, on terraform-plugin-framework.
package note

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"example.com/terraform-provider-notes/internal/api"
	"example.com/terraform-provider-notes/internal/bugs"
)

var (
	_ resource.ResourceWithConfigure   = (*noteResource)(nil)
	_ resource.ResourceWithImportState = (*noteResource)(nil)
)

type model struct {
	ID    types.String `tfsdk:"id"`
	Title types.String `tfsdk:"title"`
	Body  types.String `tfsdk:"body"`
}

func modelOf(note api.Note) model {
	return model{
		ID:    types.StringValue(note.ID),
		Title: types.StringValue(note.Title),
		Body:  types.StringPointerValue(note.Body),
	}
}

func (m model) note() api.Note {
	return api.Note{Title: m.Title.ValueString(), Body: m.Body.ValueStringPointer()}
}

type noteResource struct {
	notes api.Collection[api.Note]
}

// NewResource returns the resource, not yet configured.
func NewResource() resource.Resource {
	return &noteResource{}
}

func (*noteResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_note"
}

func (*noteResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	var bodyModifiers []planmodifier.String
	if bugs.InvalidPlan.IsOn() {
		bodyModifiers = append(bodyModifiers, trimSpace{})
	}
	resp.Schema = schema.Schema{
		Attributes: map[string]schema.Attribute{
			"id": schema.StringAttribute{
				Computed:      true,
				PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
			},
			"title": schema.StringAttribute{Required: true},
			"body":  schema.StringAttribute{Optional: true, PlanModifiers: bodyModifiers},
		},
	}
}

func (r *noteResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	// There is no client during validation, when the provider has not been configured.
	if client, ok := req.ProviderData.(*api.Client); ok {
		r.notes = client.Notes
	}
}

func (r *noteResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan model
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	if resp.Diagnostics.HasError() {
		return
	}
	if bugs.PanicInCreate.IsOn() && plan.Title.ValueString() == bugs.PanicTitle {
		panic("the note has no owner")
	}
	note, err := r.notes.Create(ctx, plan.note())
	if err != nil {
		resp.Diagnostics.AddError("Cannot create the note", err.Error())
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, modelOf(note))...)
}

func (r *noteResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state model
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	if resp.Diagnostics.HasError() {
		return
	}
	note, err := r.notes.Read(ctx, state.ID.ValueString())
	if errors.Is(err, api.ErrNotFound) {
		resp.State.RemoveResource(ctx)
		return
	}
	if err != nil {
		resp.Diagnostics.AddError("Cannot read the note", err.Error())
		return
	}
	if bugs.PerpetualDiff.IsOn() {
		note.Title = strings.ToUpper(note.Title)
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, modelOf(note))...)
}

func (r *noteResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var plan model
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	if resp.Diagnostics.HasError() {
		return
	}
	if bugs.PanicInUpdate.IsOn() {
		panic("the note has no revision")
	}
	note, err := r.notes.Update(ctx, plan.ID.ValueString(), plan.note())
	if err != nil {
		resp.Diagnostics.AddError("Cannot update the note", err.Error())
		return
	}
	if bugs.InconsistentResult.IsOn() {
		note.Title = strings.ToLower(note.Title)
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, modelOf(note))...)
}

func (r *noteResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state model
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	if resp.Diagnostics.HasError() {
		return
	}
	if err := r.notes.Delete(ctx, state.ID.ValueString()); err != nil {
		resp.Diagnostics.AddError("Cannot delete the note", err.Error())
	}
}

func (*noteResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}
