// One step of heat diffusion. The flux reads its two inputs at different offsets, so they get
// different bounds.
!field = !stencil.field<[-2,66]x[-2,66]xf64>
!temp = !stencil.temp<?x?xf64>

func.func @diffuse(%heat: !field, %conductivity: !field, %out: !field) {
  %u = stencil.load %heat : !field -> !temp
  %k = stencil.load %conductivity : !field -> !temp
  %flux = stencil.apply(%a = %u : !temp, %c = %k : !temp) -> (!temp) {
    %east = stencil.access %a[1, 0] : !temp
    %here = stencil.access %a[0, 0] : !temp
    %rate = stencil.access %c[0, 0] : !temp
    %slope = arith.subf %east, %here : f64
    %flow = arith.mulf %rate, %slope : f64
    stencil.return %flow : f64
  }
  %change = stencil.apply(%f = %flux : !temp) -> (!temp) {
    %leaving = stencil.access %f[0, 0] : !temp
    %entering = stencil.access %f[-1, 0] : !temp
    %net = arith.subf %leaving, %entering : f64
    stencil.return %net : f64
  }
  stencil.store %change to %out(<[0, 0], [64, 64]>) : !temp to !field
  func.return
}
