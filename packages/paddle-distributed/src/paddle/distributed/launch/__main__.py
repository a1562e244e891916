from paddle.distributed.launch.main import launch

if __name__ == "__main__":
    launch()
