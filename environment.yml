# The programs that Renderhall runs on. `npm start`, `npm test` and the container image all install from here.
name: renderhall
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nodejs=24.16
  - ffmpeg=9.0.2=gpl*
  - postgresql=18
  - valkey-server=9.1
  - garage=2.2
  # Text is drawn by Pango and librsvg, in Noto.
  - pango
  - librsvg
  - font-ttf-noto
  - font-ttf-noto-cjk
  - font-ttf-noto-emoji
  # The draft voices.
  - flite
