terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws", version = "6.46.0" }
  }
}

variable "port" {
  default = 17450
}

provider "aws" {
  region                      = "us-east-1"
  access_key                  = "dummy"
  secret_key                  = "dummy-secret"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
  skip_region_validation      = true
  max_retries                 = 5 # On a busy machine, a connection to moto now and then breaks off.

  endpoints {
    iam = "http://127.0.0.1:${var.port}"
    sts = "http://127.0.0.1:${var.port}"
  }
}

variable "release" {
  default = 1
}

resource "aws_iam_role" "job" {
  name = "job"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

resource "aws_iam_policy" "logs" {
  name = "logs"
  tags = { release = var.release }
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "logs:PutLogEvents", Resource = "*" }]
  })
}

data "aws_iam_policy" "logs" {
  arn = aws_iam_policy.logs.arn
}

resource "aws_iam_role_policy_attachment" "job_logs" {
  role       = aws_iam_role.job.name
  policy_arn = "arn:aws:iam::123456789012:policy/${data.aws_iam_policy.logs.name}"

  lifecycle {
    create_before_destroy = true
  }
}
