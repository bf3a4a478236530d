# Prints a grey YUV4MPEG clip: a textured background that pans, under a disc that moves the other way.
BEGIN {
  width = 320; height = 192; frames = 30
  srand(1)
  for (i = 0; i < 65536; i++) grain[i] = 30 * rand()
  for (i = 0; i < width * height / 2; i++) chroma = chroma sprintf("%c", 128)
  printf "YUV4MPEG2 W%d H%d F25:1 Ip A1:1 C420\n", width, height
  for (t = 0; t < frames; t++) {
    print "FRAME"
    for (y = 0; y < height; y++) {
      for (x = 0; x < width; x++) {
        inside = (x - 240 + 5 * t) ^ 2 + (y - 60 - 2 * t) ^ 2 < 2500
        u = inside ? x + 5 * t : x + int(2.5 * t)
        v = inside ? y - 2 * t + 128 : y + t
        printf "%c", int(100 + 40 * inside + 50 * sin(u / 13) * cos(v / 9) + grain[v % 256 * 256 + u % 256] + 8 * rand())
      }
    }
    printf "%s", chroma
  }
}
