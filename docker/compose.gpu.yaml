# Added to compose.yaml, this gives the models' work to a worker with an NVIDIA GPU.
services:
  worker:
    command: [toponymist, worker, --queues, default, figures]

  gpu-worker:
    extends: {file: compose.yaml, service: worker}
    image: toponymist-gpu-worker:local
    build:
      args: {TORCH_BACKEND: ""}
    command: [toponymist, worker, --queues, predict, train, experiment]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]
