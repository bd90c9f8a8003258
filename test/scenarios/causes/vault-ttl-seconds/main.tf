terraform {
  required_providers {
    vault = { source = "registry.terraform.io/hashicorp/vault", version = "5.9.0" }
  }
}

variable "port" {
  default = 17420
}

provider "vault" {
  address          = "http://127.0.0.1:${var.port}"
  token            = "test-root-token"
  skip_child_token = true
}

resource "vault_mount" "ca" {
  path = "internal-ca"
  type = "pki"
}

resource "vault_pki_secret_backend_role" "web" {
  backend = vault_mount.ca.path
  name    = "web"
  max_ttl = "36h"
}
