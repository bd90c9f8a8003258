terraform {
  backend "http" {}
  required_providers {
    null = { source = "registry.terraform.io/hashicorp/null", version = "3.3.0" }
  }
}
variable "pass" { sensitive = true }
resource "null_resource" "db" { triggers = { conn = "host=db;pwd=${var.pass}" } }
