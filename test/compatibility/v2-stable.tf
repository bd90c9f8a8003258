terraform {
  required_providers {
    random = { source = "registry.terraform.io/hashicorp/random", version = "3.9.0" }
  }
}
variable "words" { default = 1 }
resource "random_password" "a" { length = 12 }
resource "terraform_data" "seed" {}
resource "random_pet" "a" {
  length  = var.words
  keepers = { seed = terraform_data.seed.id, password = random_password.a.result, directory = path.cwd }
}
output "pet" { value = random_pet.a.id }
