"""The client entity or attachable of a Bedrock pack, with its textures and controllers."""
