from manet_tf.cli.app import main

main()
